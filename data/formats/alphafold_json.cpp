#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <contactnet/data/formats/json.hpp>
#include <contactnet/data/formats/map_readers.hpp>
#include <contactnet/data/formats/residues.hpp>
#include <contactnet/data/formats/value_order.hpp>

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

/// By its id, or else by its length if that is known. It is not `taken`.
const TokenChain& choose_chain(const std::vector<TokenChain>& chains, const std::string& id,
                               int64_t length, const TokenChain* taken,
                               const FileObserver& observer) {
  const auto is_wanted = [&](const TokenChain& chain) {
    if (!id.empty()) return chain.id == id;
    return &chain != taken && (length == 0 || chain.length == length);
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

ContactMap read_alphafold_json(std::string_view bytes, const MapOptions& options,
                               const FileObserver& observer) {
  const Prediction prediction = parse_prediction({bytes, observer.name});
  const std::vector<TokenChain> chains = protein_chains(prediction);
  std::vector<std::string> ids = split_cells(options.chain, ',');
  std::vector<int64_t> lengths = options.query.chains.lengths();
  if (lengths.empty()) lengths = {options.query.length};
  ids.resize(std::max(ids.size(), lengths.size()));
  lengths.resize(ids.size());

  std::vector<std::pair<size_t, int64_t>> positions;
  int64_t length = 0;
  const TokenChain* chain = nullptr;
  for (size_t k = 0; k < ids.size(); ++k) {
    chain = &choose_chain(chains, ids[k], lengths[k], chain, observer);
    for (const size_t token : chain->tokens) {
      positions.emplace_back(token, length + prediction.token_residues[token] - 1);
    }
    length += lengths[k] = chain->length;
  }
  if (length > max_length) observer.fail(too_long(length));
  const Tensor matrix = Tensor::zeros({length, length});
  // A modified residue has a token for each atom, and touches whatever any of them does.
  for (const auto& [a, i] : positions) {
    for (const auto& [b, j] : positions) {
      float& score = matrix.data()[i * length + j];
      score = std::max(score, prediction.contact_probs[a][b]);
    }
  }
  ContactMap map = map_from_square(matrix, "AlphaFold 3 JSON", {}, Values::scores, observer);
  map.chains = ChainLayout(lengths);
  return map;
}

}  // namespace contactnet
