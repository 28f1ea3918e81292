#include "traces/import/source.h"

#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <boost/iostreams/filtering_streambuf.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>
#include <zstd.h>

#include <cerrno>
#include <cstring>

#include "traces/input_error.h"

namespace tsafe {
namespace {

namespace io = boost::iostreams;
using namespace std::string_view_literals;

constexpr std::streamsize kBufferBytes = 1 << 16;
constexpr std::size_t kWatchedBytes = 8 << 20;

// A descriptor, with the first bytes that were taken from it to tell its format.
struct File : io::source {
  int descriptor;
  std::string head;
  ReadWatcher watch;

  std::streamsize read(char* out, std::streamsize wanted) {
    const auto from_head = static_cast<std::streamsize>(head.copy(out, wanted));
    head.erase(0, from_head);
    std::streamsize got = from_head;
    for (ssize_t more = 1; got < wanted && more != 0; got += more) {
      for (pollfd ready{descriptor, POLLIN}; poll(&ready, 1, 50) <= 0;) watch(0);
      more = ::read(descriptor, out + got, wanted - got);
      if (more < 0) throw std::runtime_error(std::strerror(errno));
    }
    return got == 0 ? -1 : got;
  }
};

// Boost's own filter takes a cut-off stream for a whole one.
class Unzstd : public io::multichar_input_filter {
 public:
  template <class Upstream>
  std::streamsize read(Upstream& upstream, char* out, std::streamsize wanted) {
    ZSTD_outBuffer output{out, static_cast<std::size_t>(wanted), 0};
    while (output.pos < output.size) {
      if (input_.pos == input_.size) {
        const std::streamsize got = io::read(upstream, buffer_.data(), kBufferBytes);
        input_ = {buffer_.data(), static_cast<std::size_t>(std::max<std::streamsize>(got, 0)), 0};
        if (input_.size == 0 && missing_ == 0) break;
      }
      const std::size_t before = output.pos;
      missing_ = ZSTD_decompressStream(context_.get(), &output, &input_);
      if (ZSTD_isError(missing_) != 0 || (input_.size == 0 && output.pos == before))
        throw std::runtime_error("zstd");
    }
    return output.pos == 0 ? -1 : static_cast<std::streamsize>(output.pos);
  }

 private:
  std::shared_ptr<ZSTD_DCtx> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::string buffer_ = std::string(kBufferBytes, 0);
  ZSTD_inBuffer input_{};
  std::size_t missing_ = 0;
};

}  // namespace

struct Source::Streams {
  File file;
  io::filtering_istreambuf decompressed;
};

Source::Source(const std::string& path, const ReadWatcher& watch)
    : path_(path), streams_(std::make_unique<Streams>()) {
  File& file = streams_->file;
  file.watch = watch;
  file.descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file.descriptor < 0) throw InputError(fmt::format("{}: {}", path, std::strerror(errno)));
  std::string magic;
  read(magic, 6);
  file.head = magic;

  auto& chain = streams_->decompressed;
  if (magic.starts_with("\x1f\x8b"))
    chain.push(io::gzip_decompressor(15, kBufferBytes), kBufferBytes);
  if (magic ==
      "\xfd"
      "7zXZ\0"sv)
    chain.push(io::lzma_decompressor(kBufferBytes), kBufferBytes);
  if (magic.starts_with("\x28\xb5\x2f\xfd")) chain.push(Unzstd(), kBufferBytes);
  if (!chain.empty()) chain.push(file, kBufferBytes);
}

Source::~Source() { close(streams_->file.descriptor); }

bool Source::read(std::string& text, std::size_t bytes) {
  const std::size_t start = text.size();
  auto& [file, decompressed] = *streams_;
  if ((unwatched_ += bytes) >= kWatchedBytes) {
    file.watch(start + bytes);
    unwatched_ = 0;
  }
  text.reserve(start + bytes + kPadding);
  text.resize(start + bytes);
  const auto wanted = static_cast<std::streamsize>(bytes);
  try {
    const std::streamsize got = decompressed.empty() ? file.read(&text[start], wanted)
                                                     : decompressed.sgetn(&text[start], wanted);
    text.resize(start + std::max<std::streamsize>(got, 0));
    return got == wanted;
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format(
        "{}: cannot read it: {}", path_,
        decompressed.empty() ? error.what() : "the compressed data is damaged or cut off"));
  }
}

}  // namespace tsafe
