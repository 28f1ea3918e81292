// The benchmarks' baseline: parses a JSON Lines file with simdjson, and does nothing with it.
#include <simdjson.h>

#include <iostream>

int main(int argc, char** argv) {
  simdjson::dom::parser parser;
  simdjson::dom::document_stream records;
  if (argc != 2 || parser.load_many(argv[1]).get(records) != simdjson::SUCCESS) return 2;
  for (const auto record : records) {
    if (record.error() != simdjson::SUCCESS) return 2;
  }
  std::cout << "parsed\n";
}
