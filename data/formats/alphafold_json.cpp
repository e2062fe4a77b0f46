#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <contactnet/data/formats/contact_matrix.hpp>
#include <contactnet/data/formats/json.hpp>
#include <contactnet/data/formats/residues.hpp>

namespace contactnet {
namespace {

struct Prediction {
  std::vector<std::vector<float>> contact_probs;
  std::vector<std::string> token_chains;
  std::vector<int> token_residues;
  std::vector<std::string> atom_chains;
};

Prediction parse_prediction(const Text& text) {
  Prediction prediction;
  try {
    const nlohmann::json document = parse_bounded_json(text.rest());
    if (!document.contains("contact_probs")) {
      text.fail(
          "this JSON has no contact_probs; AlphaFold 3 puts them in its full_data or "
          "confidences file");
    }
    document.at("contact_probs").get_to(prediction.contact_probs);
    document.at("token_chain_ids").get_to(prediction.token_chains);
    document.at("token_res_ids").get_to(prediction.token_residues);
    if (document.contains("atom_chain_ids"))
      document.at("atom_chain_ids").get_to(prediction.atom_chains);
  } catch (const nlohmann::json::exception& error) {
    text.fail(fmt::format("cannot read the JSON: {}", error.what()));
  }
  const size_t tokens = prediction.token_chains.size();
  if (prediction.token_residues.size() != tokens || prediction.contact_probs.size() != tokens ||
      std::ranges::any_of(prediction.contact_probs,
                          [&](auto& row) { return row.size() != tokens; })) {
    text.fail("contact_probs, token_chain_ids and token_res_ids differ in size");
  }
  if (std::ranges::any_of(prediction.token_residues, [](int number) { return number < 1; })) {
    text.fail("token_res_ids must count from 1");
  }
  return prediction;
}

struct TokenChain {
  std::string id;
  int64_t length = 0;
  std::vector<size_t> tokens;
};

/// The file does not say which chains are proteins. Ligands have one residue, and nucleotides have
/// about twenty atoms where amino acids have eight.
std::vector<TokenChain> protein_chains(const Prediction& prediction) {
  std::vector<TokenChain> chains;
  for (size_t token = 0; token < prediction.token_chains.size(); ++token) {
    const std::string& id = prediction.token_chains[token];
    auto chain = std::ranges::find(chains, id, &TokenChain::id);
    if (chain == chains.end()) chain = chains.insert(chain, {id});
    chain->length = std::max<int64_t>(chain->length, prediction.token_residues[token]);
    chain->tokens.push_back(token);
  }
  constexpr int most_atoms_per_residue = 14;
  std::erase_if(chains, [&](const TokenChain& chain) {
    return chain.length < 2 || std::ranges::count(prediction.atom_chains, chain.id) >
                                   most_atoms_per_residue * chain.length;
  });
  return chains;
}

const TokenChain& choose_chain(const std::vector<TokenChain>& chains, const MapOptions& options,
                               const FileObserver& observer) {
  const auto is_wanted = [&](const TokenChain& chain) {
    if (!options.chain.empty()) return chain.id == options.chain;
    return options.query.length == 0 || chain.length == options.query.length;
  };
  std::vector<std::string> choices;
  choices.reserve(chains.size());
  for (const TokenChain& chain : chains) {
    choices.push_back(fmt::format("{} ({} residues)", excerpt(chain.id), chain.length));
  }
  const auto chosen = std::ranges::find_if(chains, is_wanted);
  if (chosen == chains.end()) {
    observer.fail(
        fmt::format("none of its protein chains has the query's length or the chosen id: {}",
                    fmt::join(choices, ", ")));
  }
  if (std::ranges::count_if(chains, is_wanted) > 1) {
    observer.warn(fmt::format("chain {} is taken; --map-chain chooses among {}",
                              excerpt(chosen->id), fmt::join(choices, ", ")));
  }
  return *chosen;
}

}  // namespace

ContactMap read_alphafold_json(const Text& text, const MapOptions& options,
                               const FileObserver& observer) {
  const Prediction prediction = parse_prediction(text);
  const std::vector<TokenChain> chains = protein_chains(prediction);
  const TokenChain& chain = choose_chain(chains, options, observer);
  if (chain.length > max_length) observer.fail(too_long(chain.length));
  const Tensor matrix = Tensor::zeros({chain.length, chain.length});
  // A modified residue has a token for each atom, and touches whatever any of them does.
  for (const size_t a : chain.tokens) {
    float* const row = matrix.data() + (prediction.token_residues[a] - 1) * chain.length;
    for (const size_t b : chain.tokens) {
      float& score = row[prediction.token_residues[b] - 1];
      score = std::max(score, prediction.contact_probs[a][b]);
    }
  }
  return map_from_square(matrix, "AlphaFold 3 JSON", observer);
}

}  // namespace contactnet
