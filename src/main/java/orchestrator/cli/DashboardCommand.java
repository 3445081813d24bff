package orchestrator.cli;

import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import orchestrator.dashboard.DashboardServer;
import orchestrator.dashboard.data.Sources;
import picocli.CommandLine;

/** Serves the dashboard until it is stopped. It needs no token. */
@CommandLine.Command(
        name = "dashboard",
        description = "Serve the dashboard: the live board, analytics and trajectories.")
final class DashboardCommand implements Callable<Integer> {
    @CommandLine.ParentCommand
    @SuppressWarnings("NullAway.Init") // picocli sets it
    Main main;

    @CommandLine.Option(
            names = "--port",
            description = "The port to listen on; 0 takes a free one. The default is ${DEFAULT-VALUE}.")
    int port = 8501;

    @CommandLine.Option(
            names = "--host",
            paramLabel = "ADDRESS",
            description = "The address to listen on. Any but loopback needs DASHBOARD_PASSWORD.")
    String address = "127.0.0.1";

    @CommandLine.Option(
            names = "--allow-host",
            paramLabel = "NAME",
            description = "A name that browsers may use for this host. Needs DASHBOARD_PASSWORD.")
    List<String> names = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        var observer = Observer.start(main.verbosity, null);
        var server = new DashboardServer(
                Sources.of(observer.configuration(), observer.database(), Clock.systemUTC()), address, port, names);
        System.out.println("The dashboard is at " + server.url());
        Thread.currentThread().join();
        return 0;
    }
}
