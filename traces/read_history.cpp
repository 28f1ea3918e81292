#include "traces/read_history.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "traces/import/assembler.h"
#include "traces/import/formats.h"
#include "traces/input_error.h"

namespace tsafe {
namespace {

namespace fs = std::filesystem;

const std::vector<std::string> kFormats{"json", "jsonl", "edn",   "jepsen-log", "operations",
                                        "etcd", "dbcop", "plume", "chronos"};

constexpr std::size_t kGrantBytes = 8 << 20;

std::optional<Syntax> syntax_for(const std::string& format) {
  if (format.empty() || format == "operations") return std::nullopt;
  if (format == "jepsen-log" || format == "plume") return Syntax::Lines;
  return format == "edn" ? Syntax::Edn : Syntax::Json;
}

std::vector<std::string> files_in(const std::string& path) {
  if (!fs::is_directory(path)) return {path};
  std::set<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    const fs::path& folder = entry.path();
    if (!folder.filename().string().starts_with("client-")) continue;
    // A client that only watches has no such file.
    for (const char* suffix : {"", ".gz", ".xz", ".zst"}) {
      const std::string file = (folder / "operations.json").string() + suffix;
      if (!fs::exists(file)) continue;
      files.insert(file);
      break;
    }
  }
  if (files.empty())
    throw InputError(path + ": a folder must be an etcd report, with client-N/operations.json");
  return {files.begin(), files.end()};
}

struct Batch {
  Frames frames;
  Events events;
  std::optional<LineError> error;  // Thrown in turn, so that the first one in the file is reported.
};

class Reader {
 public:
  Reader(History& history, const ReadOptions& options, const ReadWatcher& watch)
      : history_(history),
        values_(*history.values),
        options_(options),
        watch_(watch),
        assembler_(history) {}

  void read(const std::string& path) {
    for (const std::string& file : files_in(path)) {
      if (file != path) history_.parts[lines_] = file;
      try {
        read_file(file);
      } catch (const LineError& error) {
        history_.reject(error.line, error.message);
      }
    }
    if (format_) format_->finish();
    if (!options_.map.empty())
      history_.notes.push_back(
          fmt::format("Read with --map {}",
                      values_.string(fmt::to_string(fmt::join(options_.map, " --map "))).json()));
    assembler_.finish(format_ ? format_->order : std::nullopt);
  }

 private:
  struct Tools {
    std::unique_ptr<RecordParser> parser;
    Record record;
  };

  [[nodiscard]] std::unique_ptr<RecordParser> parser_for(Syntax syntax) const {
    return syntax == Syntax::Edn ? edn_parser(values_) : json_parser(values_);
  }

  void read_file(const std::string& file) {
    Framer framer(file, syntax_for(options_.format), lines_, watch_);
    // Reused in turn, since fresh memory is slow.
    std::vector<Batch> batches(2 * tbb::this_task_arena::max_concurrency());
    if (!framer.next(batches[0].frames)) return;
    grant(batches[0]);
    if (!format_) recognise(batches[0].frames, framer.syntax(), file);
    tbb::enumerable_thread_specific<Tools> tools([&] {
      return Tools{parser_for(framer.syntax()), Record(format_->fields, format_->loose)};
    });
    parse(batches[0], tools.local());
    assemble(batches[0]);

    std::size_t turn = 0;
    bool ended = false;
    const auto frame = [&](Batch& batch) {
      try {
        ended = ended || !framer.next(batch.frames);
        return !ended;
      } catch (const LineError& error) {
        batch = {.error = error};
        return ended = true;
      }
    };
    // A small file ends here, without starting any thread.
    bool first = frame(batches[0]);
    using tbb::filter_mode;
    if (first)
      tbb::parallel_pipeline(
          batches.size(),
          tbb::make_filter<void, Batch*>(filter_mode::serial_in_order,
                                         [&](tbb::flow_control& flow) {
                                           Batch& batch = batches[turn++ % batches.size()];
                                           std::exchange(first, false) || frame(batch)
                                               ? grant(batch)
                                               : flow.stop();
                                           return &batch;
                                         }) &
              tbb::make_filter<Batch*, Batch*>(
                  filter_mode::parallel,
                  [&](Batch* batch) { return parse(*batch, tools.local()), batch; }) &
              tbb::make_filter<Batch*, void>(filter_mode::serial_in_order,
                                             [&](Batch* batch) { assemble(*batch); }));

    for (const Tools& used : tools)
      history_.ignored_fields.insert(used.record.ignored().begin(), used.record.ignored().end());
    lines_ = framer.line();
  }

  void grant(const Batch& batch) {
    const std::size_t size = batch.frames.text.size();
    ungranted_ += size;
    if (ungranted_ < kGrantBytes / 4 && size * kBytesPerByte < kGrantBytes) return;
    watch_(std::max(kGrantBytes, size * kBytesPerByte));
    ungranted_ = 0;
  }

  [[nodiscard]] std::string name_from(const Frames& batch, Syntax syntax) const {
    const std::string_view text = batch[batch.frames[0]];
    if (syntax == Syntax::Lines) {
      if (text.starts_with("r(") || text.starts_with("w(")) return "plume";
      if (text.find(":invoke") != std::string_view::npos ||
          text.find("jepsen") != std::string_view::npos)
        return "jepsen-log";
      throw LineError{
          batch.frames[0].line,
          "this is neither JSON, EDN, a Jepsen log nor Plume text; remove what "
          "precedes the first record, or unpack it: tsafe reads one layer of gzip, xz or zstd"};
    }
    const std::vector<std::string> whole;
    Record record(whole);
    try {
      parser_for(syntax)->parse(text, record);
    } catch (const InputError& error) {
      throw LineError{batch.frames[0].line, error.what()};
    }
    const auto has = [&](const char* field) { return !record[0].field(field).absent(); };
    if (is_whole_operation(record[0], options_.map)) return "operations";
    if (!options_.map.empty() || has("type")) return "jepsen";
    if (record[0].is(Value::Kind::List) || record[0].field("data").is(Value::Kind::List))
      return "dbcop";
    return has("ClientId") ? "etcd" : has("sts") ? "chronos" : "jepsen";
  }

  void recognise(const Frames& batch, Syntax syntax, const std::string& file) {
    const std::string& given = options_.format;
    const bool only_syntax = given.empty() || given == "json" || given == "jsonl" || given == "edn";
    const std::string name = only_syntax ? name_from(batch, syntax) : given;
    if (name == "jepsen" || name == "operations") {
      if (syntax == Syntax::Lines) throw LineError{batch.frames[0].line, "expected JSON or EDN"};
      format_ = event_format(name == "operations", options_.map, values_);
    } else if (!options_.map.empty()) {
      throw InputError(file + ": --map does not apply to the format " + name);
    } else {
      format_ = (name == "etcd"      ? etcd_format
                 : name == "dbcop"   ? dbcop_format
                 : name == "plume"   ? plume_format
                 : name == "chronos" ? chronos_format
                                     : jepsen_log_format)(values_);
    }
    history_.format = name != "jepsen" ? name : syntax == Syntax::Edn ? "edn" : "json";
  }

  void parse(Batch& batch, Tools& tools) const {
    batch.events.clear();
    for (const Frame frame : batch.frames.frames) {
      const std::size_t before = batch.events.size();
      try {
        if (format_->from_line) {
          format_->from_line(batch.frames[frame], batch.events);
        } else {
          tools.record.text = batch.frames[frame];
          tools.parser->parse(tools.record.text, tools.record);
          format_->from_record(tools.record, batch.events);
        }
      } catch (const InputError& error) {
        batch.events.resize(before);
        batch.error = {frame.line, error.what()};
        return;
      }
      for (Event& event : std::span(batch.events).subspan(before)) event.line = frame.line;
    }
  }

  void assemble(const Batch& batch) {
    auto& operations = history_.operations;
    if (operations.size() + batch.events.size() > operations.capacity()) {
      // Reserved memory costs nothing until it is used, but copying does.
      if (operations.size() * sizeof(Operation) > kGrantBytes)
        watch_(operations.size() * sizeof(Operation));
      operations.reserve(8 * operations.size() + batch.events.size());
    }
    for (const Event& event : batch.events) assembler_.add(event);
    if (batch.error) throw LineError(*batch.error);
  }

  History& history_;
  ValuePool& values_;
  const ReadOptions& options_;
  const ReadWatcher& watch_;
  Assembler assembler_;
  std::optional<Format> format_;
  std::uint32_t lines_ = 0;
  std::size_t ungranted_ = 0;
};

}  // namespace

History read_history(const std::string& path, const ReadOptions& options,
                     const ReadWatcher& watch) {
  if (!options.format.empty()) require_known("format", options.format, kFormats);
  History history{.name = path, .format = "json"};
  Reader(history, options, watch).read(path);
  return history;
}

}  // namespace tsafe
