#include <contactnet/core/hdf5.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <highfive/H5Utility.hpp>
#include <mutex>

#include <contactnet/core/error.hpp>

namespace contactnet::hdf5 {
namespace fs = std::filesystem;
namespace {

void require_plain_link(const HighFive::Group& parent, const std::string& name) {
  if (!parent.exist(name)) throw HighFive::Exception(fmt::format("it lacks '{}'", name));
  if (parent.getLinkType(name) != HighFive::LinkType::Hard) {
    throw HighFive::Exception(fmt::format("'{}' is a link to elsewhere", name));
  }
}

}  // namespace

void exclusively(const std::function<void()>& work) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const HighFive::SilenceHDF5 silence;
  work();
}

void read(const fs::path& path, const std::function<void(HighFive::File&)>& read) {
  if (access(path.c_str(), R_OK) != 0) throw InputError(path.string(), std::strerror(errno));
  if (!fs::is_regular_file(path)) throw InputError(path.string(), "not a regular file");
  exclusively([&] {
    bool opened = false;
    try {
      HighFive::FileAccessProps access;
      access.add(Property{[](hid_t list) { return H5Pset_file_locking(list, false, true); }});
      HighFive::File file(path.string(), HighFive::File::ReadOnly, access);
      opened = true;
      read(file);
    } catch (const HighFive::Exception& error) {
      throw InputError(path.string(), opened ? fmt::format("the file is damaged: {}", error.what())
                                             : "the file is cut off, damaged or not HDF5");
    }
  });
}

HighFive::Group group(const HighFive::Group& parent, const fs::path& name) {
  HighFive::Group result = parent;
  for (const fs::path& part : name.relative_path()) {
    require_plain_link(result, part);
    result = result.getGroup(part);
  }
  return result;
}

HighFive::DataSet dataset(const HighFive::Group& parent, const fs::path& name) {
  const HighFive::Group holder = group(parent, name.parent_path());
  require_plain_link(holder, name.filename());
  HighFive::DataSet result = holder.getDataSet(name.filename());
  const auto storage = result.getCreatePropertyList();
  if (H5Pget_layout(storage.getId()) == H5D_VIRTUAL || H5Pget_external_count(storage.getId())) {
    throw HighFive::Exception(fmt::format("'{}' is stored in another file", name.string()));
  }
  return result;
}

}  // namespace contactnet::hdf5
