#include <contactnet/data/formats/format_table.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <contactnet/data/formats/alignment_readers.hpp>
#include <contactnet/data/formats/detection.hpp>
#include <contactnet/data/formats/map_readers.hpp>
#include <contactnet/data/formats/map_writers.hpp>
#include <contactnet/data/formats/npy_stream.hpp>

namespace contactnet {
namespace {

using enum FileKind;

constexpr std::string_view use_gzip = "unpack it, or use gzip";
constexpr std::string_view use_utf8 = "save it as UTF-8";
constexpr std::string_view use_mmcif = "download or convert it as mmCIF";
constexpr std::string_view use_a3m = "give the alignment that it was made from, such as the A3M";
constexpr std::string_view export_sequences = "export its sequence column as FASTA or CSV";

// clang-format off
constexpr Format table[] = {
    {.name = "an HDF5 file", .kind = model, .extensions = ".h5 .hdf5", .signature = "\x89HDF"},
    {.name = "a NumPy array", .kind = contacts, .extensions = ".npy", .signature = npy_signature,
     .read_map = read_npy_map, .write_map = format_npy_map},
    {.name = "a zip archive or a spreadsheet", .kind = contacts, .extensions = ".npz .zip .xlsx",
     .signature = "PK\x03\x04", .read_map = read_npz_map},

    {.name = "UTF-16 text", .signature = "\xFF\xFE", .advice = use_utf8},
    {.name = "UTF-16 text", .signature = "\xFE\xFF", .advice = use_utf8},
    {.name = "a Python pickle, which cannot be read safely", .extensions = ".pkl .pickle .pt",
     .signature = "\x80", .advice = "save its array with numpy.save"},
    {.name = "compressed with bzip2", .extensions = ".bz2", .signature = "BZh91AY", .advice = use_gzip},
    {.name = "compressed with xz", .extensions = ".xz", .signature = "\xFD\x37zXZ", .advice = use_gzip},
    {.name = "compressed with zstd", .extensions = ".zst", .signature = "\x28\xB5\x2F\xFD", .advice = use_gzip},
    {.name = "compressed twice", .signature = "\x1F\x8B", .advice = "unpack it once"},
    {.name = "a Parquet table", .extensions = ".pqt .parquet", .signature = "PAR1\x15", .advice = export_sequences},
    {.name = "an Arrow table", .extensions = ".feather", .signature = "ARROW1", .advice = export_sequences},
    {.name = "an Excel workbook", .extensions = ".xls", .signature = "\xD0\xCF\x11\xE0", .advice = "save it as CSV"},
    {.name = "a MATLAB file", .signature = "MATLAB 5.0 MAT", .advice = "save its matrix as text"},
    {.name = "binary (BinaryCIF)", .extensions = ".bcif", .signature = "\x83\xA7", .advice = use_mmcif},
    {.name = "binary (BinaryCIF)", .signature = "\x83\xAA", .advice = use_mmcif},
    {.name = "binary (MMTF)", .extensions = ".mmtf", .signature = "\xDE", .advice = use_mmcif},
    {.name = "a picture", .extensions = ".png .jpg .pdf .svg", .signature = "\x89PNG", .advice = "give the numbers behind it"},
    {.name = "an HH-suite profile", .extensions = ".hhm", .recognises = is_hhm, .advice = use_a3m},
    {.name = "an HMMER profile", .extensions = ".hmm", .recognises = is_hmm, .advice = use_a3m},

    {.name = "AlphaFold 3 JSON", .kind = alignment, .recognises = is_alphafold_input, .read_rows = read_alphafold_input},
    {.name = "JSON", .kind = contacts, .extensions = ".json", .recognises = is_json, .read_map = read_alphafold_json},
    {.name = "Stockholm", .kind = alignment, .extensions = ".sto", .recognises = is_stockholm, .read_rows = read_stockholm},
    {.name = "Clustal", .kind = alignment, .recognises = is_clustal, .read_rows = read_clustal},
    {.name = "MSF", .kind = alignment, .extensions = ".msf", .recognises = is_msf, .read_rows = read_msf},
    {.name = "PHYLIP", .kind = alignment, .extensions = ".phy", .recognises = is_phylip, .read_rows = read_phylip},
    {.name = "PIR", .kind = alignment, .extensions = ".pir", .recognises = is_pir, .read_rows = read_pir},
    {.name = "CSV", .kind = alignment, .recognises = is_sequence_table, .read_rows = read_sequence_table},
    {.name = "a training log", .kind = training_log, .recognises = is_training_log},
    {.name = "a structure", .kind = structure, .extensions = ".pdb .ent .cif .mmcif", .recognises = is_structure,
     .read_map = read_structure_map},
    {.name = "a profile", .kind = profile, .extensions = ".pssm .ss .ss2 .ss3 .ss8 .acc .solv .horiz", .recognises = is_profile},
    {.name = "sequence weights", .kind = weights, .recognises = is_weights},
    {.name = "CCMpred", .kind = contacts, .extensions = ".mat", .recognises = is_text_matrix,
     .read_map = read_text_matrix, .write_map = format_matrix},
    {.name = "CASP", .kind = contacts, .extensions = ".rr", .recognises = is_pair_list,
     .read_map = read_pair_list, .write_map = format_casp},
    {.name = "FASTA", .kind = alignment, .extensions = ".fasta .fa .fas .a2m .a3m", .recognises = is_fasta, .read_rows = read_fasta},
    {.name = "named rows", .kind = alignment, .recognises = is_named_rows, .read_rows = read_named_rows},
    {.name = "PSICOV", .kind = alignment, .extensions = ".aln", .recognises = [](Text) { return true; }, .read_rows = read_psicov},

    {.name = "a table", .kind = contacts, .extensions = ".tsv", .write_map = format_tsv},
    {.name = "a table", .kind = contacts, .extensions = ".csv", .write_map = format_csv},
    {.name = "PyMOL", .kind = contacts, .extensions = ".pml", .write_map = format_pymol, .takes_candidates = true},
    {.name = "ChimeraX", .kind = contacts, .extensions = ".cxc", .write_map = format_chimerax, .takes_candidates = true},
    {.name = "Rosetta", .kind = contacts, .extensions = ".cst", .write_map = format_rosetta, .takes_candidates = true},
    {.name = "CNS", .kind = contacts, .extensions = ".tbl", .write_map = format_cns, .takes_candidates = true}};
// clang-format on

const Format* signed_format(std::string_view bytes) {
  const auto* const format = std::ranges::find_if(table, [&](const Format& candidate) {
    return !candidate.signature.empty() && bytes.starts_with(candidate.signature);
  });
  return format == std::end(table) ? nullptr : format;
}

[[noreturn]] void refuse(const Format& format, const std::string& name) {
  throw InputError(name, format.advice.empty()
                             ? fmt::format("this is {}, not a text file", format.name)
                             : fmt::format("this is {}; {}", format.name, format.advice));
}

}  // namespace

bool Format::has_extension(std::string_view extension) const {
  Fields words;
  split_fields(extensions, words);
  return std::ranges::count(words, extension) > 0;
}

std::span<const Format> formats() {
  return table;
}

void refuse_binary(std::string_view bytes, const std::string& name) {
  if (const Format* format = signed_format(bytes)) refuse(*format, name);
  constexpr size_t tar_mark = 257;
  if (bytes.size() > tar_mark && bytes.substr(tar_mark).starts_with("ustar") && bytes[99] == 0) {
    throw InputError(name, "this is a tar archive; unpack it");
  }
  // NULs and colour codes stray into text.
  const auto is_control = [](unsigned char c) {
    return c > 0 && c < ' ' && c != 27 && (c < 9 || c > 13);
  };
  if (std::ranges::count_if(bytes.substr(0, 512), is_control) > 4) {
    throw InputError(name, "this is a binary file of no known format");
  }
}

const Format& format_of(std::string_view bytes, const std::string& name, bool only_alignments) {
  const Format* const binary = signed_format(bytes);
  if (binary != nullptr && binary->kind && !only_alignments) return *binary;
  const Text text(bytes, name);
  const Format& format = *std::ranges::find_if(table, [&](const Format& candidate) {
    const bool is_wanted = !only_alignments || candidate.kind.value_or(alignment) == alignment;
    return is_wanted && candidate.recognises != nullptr && candidate.recognises(text);
  });
  if (!format.advice.empty()) refuse(format, name);
  return format;
}

}  // namespace contactnet
