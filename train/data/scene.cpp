#include <contactnet/train/data/scene.hpp>

#include <algorithm>
#include <utility>

namespace contactnet {
namespace {

const Chain& whole_of(const std::vector<Chain>& chains, int64_t index) {
  return chains[chains[index].original.value_or(index)];
}

std::string last_rcmpm(const Model& teacher) {
  return teacher.kind == ModelKind::rcmpm ? main_graph : evolutionary_part;
}

}  // namespace

Scene::Scene(const Scenery& scenery, const std::vector<Chain>& chains, Crop crop,
             const Lighting& lighting)
    : scenery_(scenery),
      chains_(chains),
      crop_(std::move(crop)),
      source_(scenery.cache, lighting.whole_alignment ? whole_of(chains, crop_.chain) : chain()),
      view_{source_, crop_.residues},
      truth_(select_truth(chain().native, crop_.residues, crop_.chains)) {
  if (lighting.language && scenery.language && chain().with_language)
    source_.use_language(*scenery.language, whole_of(chains, crop_.chain));
  if (lighting.as_complex && crop_.chains.count() > 1 && source_.chains().count() == 1) {
    const int64_t cut = crop_.residues[crop_.chains.start(1)];
    source_.divide(ChainLayout({cut, chain().length - cut}));
  }
  if (lighting.shuffled) {
    Residues order = whole_chain(chain().length);
    std::ranges::shuffle(order, Random{crop_.chain, crop_.residues.front()}.engine());
    source_.shuffle(order);
  }
  view_.profiles = complete_profiles(scenery.host, scenery.properties, source_);
}

Tensor Scene::matrix(FeatureSet set, std::string_view name) {
  const Tensor whole = source_.feature(set, name);
  if (!whole) return {};
  const Tensor part = select_from_matrix(whole, crop_.residues);
  return Tensor::from(part.shape(), part.values());
}

ContactMap Scene::crop_of(const ContactMap& map) const {
  const Residues& residues = crop_.residues;
  std::vector<int> places(map.length, -1);
  for (int k = 0; k < std::ssize(residues); ++k) places[residues[k]] = k;
  ContactMap part{.length = std::ssize(residues), .complete = map.complete, .chains = layout()};
  for (const auto& [i, j, score] : map.contacts) {
    const auto [first, second] = std::minmax(places[i], places[j]);
    if (first >= 0) part.contacts.push_back({first, second, score});
  }
  for (size_t a = 0; a < residues.size() && !map.distances.empty(); ++a) {
    for (const int64_t j : residues)
      part.distances.push_back(map.distances[residues[a] * map.length + j]);
  }
  return part;
}

const Prior& Scene::prior() {
  if (!prior_) view_.prior = &prior_.emplace(predict_prior(*teacher(), view_, layout()));
  return *prior_;
}

Tensor Scene::refine(const ContactMap& rough) {
  const std::string name = last_rcmpm(teacher()->model());
  const Graph& graph = teacher()->model().graph(name);
  if (graph.has_input("prior")) prior();
  return teacher()
      ->run({name, {"contacts"}}, predictor_inputs(graph, view_, rough))
      .at("contacts")
      .reshaped({rough.length, rough.length});
}

const Tensor& Scene::prediction() {
  const Model& model = teacher()->model();
  const Tensor& first = prior().contacts();
  if (last_rcmpm(model) == predictor_of(model)) return first;
  if (!prediction_) prediction_ = refine(default_rough_map(model.network, view_, layout()));
  return prediction_;
}

Crop whole_crop(const std::vector<Chain>& chains, int64_t index) {
  return {index, whole_chain(chains[index].length), chains[index].native.chains};
}

}  // namespace contactnet
