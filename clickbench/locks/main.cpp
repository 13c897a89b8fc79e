// Runs every lock experiment once. clickbench/locks/run repeats that, and draws the plots.
#include <cstdio>
#include "clickbench/locks/experiment.h"

int main() try {
  stoa::runContextExperiment();
  stoa::runPartsExperiment();
  stoa::runMutexExperiment();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
