// For libFuzzer. Whatever a file holds, no command may crash or hang; and the checker must agree
// with itself.
#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>

#include "tests/cli/running.h"
#include "traces/input_error.h"
#include "traces/read_history.h"

namespace tsafe::test {
namespace {

void insist(bool holds, const Ran& ran) {
  if (holds) return;
  fmt::print(stderr, "{}{}", ran.out, ran.err);
  std::abort();
}

void try_history(const Scratch& scratch, const std::string& file) {
  // Most inputs end here, and this is far quicker than a command.
  try {
    read_history(file);
  } catch (const InputError&) {
    return;
  }
  const std::string check = "check --threads 1 --time-limit 1";
  const std::string witness = scratch.path("witness");
  const std::string minimal = scratch.path("minimal");
  const Ran first = tsafe(check, {file, "--witness-out", witness, "--minimal-out", minimal,
                                  "--html", "-", "--junit", "-"});
  if (first.code > 1) return;
  const Ran proof = first.code == 0 ? tsafe("verify", {file, witness}) : tsafe(check, {minimal});
  insist(proof.code != 1 - first.code, proof);

  const std::string copy = scratch.path("copy");
  if (tsafe("convert", {file, "-o", copy}).code != 0) return;
  const Ran again = tsafe(check + " --json", {copy});
  insist(again.code != 1 - first.code, again);
}

}  // namespace
}  // namespace tsafe::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tsafe::test;
  static const Scratch scratch;
  const std::string text(data, data + size);
  const std::string file = scratch.file("input", text);
  const auto has = [&](const char* word) { return text.find(word) != std::string::npos; };
  if (has("tsafe_trace")) {
    tsafe::test::tsafe("replay --time-limit 0.1 --quiet", {file});
  } else if (has("tsafe_witness")) {
    for (const char* name : {"register", "transactions"})
      tsafe::test::tsafe(
          "verify --quiet",
          {fmt::format("{}/tests/cli/stored/{}.jsonl", TSAFE_SOURCE_DIR, name), file});
  } else {
    try_history(scratch, file);
  }
  return 0;
}
