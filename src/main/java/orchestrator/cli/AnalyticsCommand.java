package orchestrator.cli;

import picocli.CommandLine;

@CommandLine.Command(name = "analytics", description = "Work on the analytics and trajectory files.")
final class AnalyticsCommand {}
