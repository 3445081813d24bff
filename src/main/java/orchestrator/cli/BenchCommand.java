package orchestrator.cli;

import picocli.CommandLine;

@CommandLine.Command(name = "bench", description = "Measure idle cost, reaction and delivery on a local GitHub.")
final class BenchCommand {}
