// Runs every lock experiment once. clickbench/locks/run repeats that, and draws the plots.
#include "clickbench/locks/experiment.h"

int main() {
  stoa::runContextExperiment();
  stoa::runPartsExperiment();
  stoa::runMutexExperiment();
}
