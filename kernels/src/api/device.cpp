#include <utility>

#include <kinplace/kernels/device.hpp>

#include "kernels/backend.hpp"

namespace kinplace {

Device::Device(std::shared_ptr<detail::Backend> backend) : backend_(std::move(backend)) {}

DeviceKind Device::kind() const {
  return backend_->kind();
}

std::string Device::description() const {
  return backend_->description();
}

void Device::set_stream(CUstream_st* stream) const {
  backend_->set_stream(stream);
}

}  // namespace kinplace
