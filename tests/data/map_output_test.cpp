#include <contactnet/core/files.hpp>
#include <contactnet/data/map_output.hpp>
#include "tests/data/reading.hpp"
#include "tests/support/paths.hpp"

namespace contactnet {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string written(const ContactMap& map, const std::string& name, const MapOutput& output = {}) {
  const test::ScratchFolder folder;
  write_map(map, folder.path() / name, output);
  return read_file(folder.path() / name);
}

const ContactMap small{12, "MKGDEFHILNPQ", {{0, 1, 7}, {2, 11, -1}, {0, 8, 3}}};

}  // namespace

TEST_CASE("a CASP submission has its header in order, and scores from 0 to 1") {
  CHECK(written(small, "m.txt", {.format = "casp", .target = "T1", .author = "12\n34"}) ==
        "PFRMAT RR\nTARGET T1\nAUTHOR 12?34\nMETHOD contactnet\nMODEL 1\nMKGDEFHILNPQ\n"
        "1 2 0 8 1.000000\n1 9 0 8 0.500000\n3 12 0 8 0.000000\nEND\n");
  CHECK_REFUSED(written(small, "m.rr", {.format = "casp"}), "--target and --author");
  CHECK_REFUSED(written(small, "m.npy", {.format = "rr"}), "cannot be written as .npy");
  CHECK_REFUSED(written(small, "m.pdb"), "must end in");
}

TEST_CASE("a table has the residues' letters, and the selected pairs") {
  CHECK(written(small, "m.CSV", {{ListSize::pairs(1)}}) == "i,j,score,aa_i,aa_j\n1,9,3,M,L\n");
}

TEST_CASE("restraints take the candidates, and C-alpha for glycine") {
  CHECK(written(small, "m.cst") ==
        "AtomPair CB 1 CB 9 BOUNDED 3.5 8.0 1.0 0.5 contact\n"
        "AtomPair CA 3 CB 12 BOUNDED 3.5 8.0 1.0 0.5 contact\n");
  ContactMap complex = small;
  complex.chains = ChainLayout({8, 4});
  CHECK_THAT(written(complex, "m.tbl"),
             ContainsSubstring("assign (segid A and resid 3 and name CA) (segid B and resid 4 and "
                               "name CB) 6.0 2.5 2.0\n"));
  CHECK_THAT(written(complex, "m.cxc"), ContainsSubstring("\npbond #1/A:1@CB #1/B:1@CB "));
}

TEST_CASE("a script numbers residues as a structure does, and runs nothing from it") {
  ContactMap map = small;
  map.residues.resize(12);
  map.residues[0] = {"H", "-2", 'M'};
  map.residues[8] = {"H;quit", "6A", 'L'};
  const std::string script = written(map, "m.pml");
  CHECK_THAT(script, ContainsSubstring(
                         "contact_atoms and chain H and resi \\-2, contact_atoms and resi 6A\n") &&
                         !ContainsSubstring("quit") && !ContainsSubstring("contacts_middle"));
  CHECK_REFUSED(written(map, "m.cst"), "cannot name residue 6A");
}

TEST_CASE("a written distogram is read as trRosetta's") {
  const test::ScratchFolder folder;
  const Tensor distogram = Tensor::zeros({3, 3, distogram_bins});
  for (int64_t pair = 0; pair < 9; ++pair) {
    distogram.values()[pair * distogram_bins] = 0.75F;
    distogram.values()[pair * distogram_bins + (pair % 3 + pair / 3 == 2 ? 12 : 13)] = 0.25F;
  }
  write_distogram(distogram, folder.path() / "d.npz");
  CHECK(read_contact_map(folder.path() / "d.npz").contacts == std::vector<Contact>{{0, 2, 0.25F}});
  CHECK_THAT(read_file(folder.path() / "d.npz"), ContainsSubstring("omega.npy"));
}

}  // namespace contactnet
