package orchestrator.cli;

import picocli.CommandLine;

@CommandLine.Command(name = "dashboard", description = "Serve the dashboard.")
final class DashboardCommand {}
