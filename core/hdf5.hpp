#pragma once

#include <filesystem>
#include <functional>
#include <highfive/H5File.hpp>
#include <string>

namespace contactnet::hdf5 {

/// Runs `work` while no other thread of ours uses HDF5, with its error printing off.
void exclusively(const std::function<void()>& work);

/// Opens a file without locking it, which shared file systems often refuse, and calls `read`
/// exclusively. HDF5's failures become InputError.
void read(const std::filesystem::path& path, const std::function<void(HighFive::File&)>& read);

/// These two refuse links and storage that would lead into another file.
HighFive::Group group(const HighFive::Group& parent, const std::filesystem::path& name);
HighFive::DataSet dataset(const HighFive::Group& parent, const std::filesystem::path& name);

/// Adapts a call of the C interface to HighFive's property lists.
struct Property {
  std::function<herr_t(hid_t)> set;

  void apply(hid_t list) const {
    if (set(list) < 0) throw HighFive::PropertyException("cannot set an HDF5 property");
  }
};

}  // namespace contactnet::hdf5
