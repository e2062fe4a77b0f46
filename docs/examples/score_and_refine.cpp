// Usage: score_and_refine ALIGNMENT MAP OUT.rr
#include <iostream>
#include <vector>

#include <contactnet/contactnet.hpp>

int main(int argc, char** argv) try {
  using namespace contactnet;
  if (argc != 4) throw InputError("usage: score_and_refine ALIGNMENT MAP OUT.rr");

  ContextOptions options;
  options.observer.on_message = [](Severity, std::string_view text) { std::cerr << text << '\n'; };
  const Scorer scorer(options);
  const Refiner refiner(options);

  const Alignment alignment = read_alignment(argv[1]);
  const ContactMap rough = read_contact_map(argv[2], {.query = query_of(alignment)});
  Evidence evidence(alignment);
  const ContactMap refined = refiner.refine(evidence, {.rough = rough}).refined;
  write_contact_map(refined, argv[3]);

  const ScoreResult result = scorer.score(evidence, std::vector{rough, refined});
  std::cout << "expected precision: " << result.maps[0].expected_precision << " before, "
            << result.maps[1].expected_precision << " after\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
