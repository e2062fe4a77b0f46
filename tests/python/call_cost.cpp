// The C++ side of call_cost.py. For each line of input, it makes that call and prints its seconds
// by the wall clock and on the CPU.
// Usage: bench_python_peer MSA MAP NATIVE THREADS

#include <chrono>
#include <ctime>
#include <functional>
#include <iostream>
#include <map>
#include <string>

#include <contactnet/contactnet.hpp>

int main(int argc, char** argv) try {
  using namespace contactnet;
  if (argc != 5) throw Error("run this through tests/python/call_cost.py");
  const std::filesystem::path msa = argv[1];
  const std::filesystem::path map_file = argv[2];
  const ContextOptions options{.device = "cpu", .threads = std::stoi(argv[4])};
  const Alignment alignment = read_alignment(msa);
  const Query query = query_of(alignment);
  const ContactMap map = read_contact_map(map_file, {.query = query});
  const NativeContacts native = read_native(argv[3], query);
  const Scorer scorer(options);
  const Refiner refiner(options);
  const Tensor matrix = matrix_from_map(refiner.refine(alignment).refined);

  const std::map<std::string, std::function<void()>> calls{
      {"read_alignment", [&] { read_alignment(msa); }},
      {"read_map", [&] { read_contact_map(map_file, {.query = query}); }},
      {"evaluate", [&] { evaluate(map, native); }},
      {"weights", [&] { AlignmentFeatures(Context(options), alignment).weights(); }},
      {"couplings, mfdca",
       [&] {
         map_from_matrix(
             AlignmentFeatures(Context(options), alignment).couplings(CouplingMethod::mfdca));
       }},
      {"refine", [&] { matrix_from_map(Refiner(options).refine(msa).refined); }},
      {"score", [&] { Scorer(options).score(msa, {map_file}); }},
      {"Refiner.refine", [&] { matrix_from_map(refiner.refine(alignment).refined); }},
      {"Scorer.score", [&] { scorer.score(alignment, {&map, 1}); }},
      {"Scorer.score, an array",
       [&] { scorer.score(alignment, std::vector{map_from_matrix(matrix)}); }}};
  for (std::string name; std::getline(std::cin, name);) {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t cpu_start = std::clock();
    calls.at(name)();
    const auto ticks = static_cast<double>(std::clock() - cpu_start);
    const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
    std::cout << wall.count() << ' ' << ticks / CLOCKS_PER_SEC << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
