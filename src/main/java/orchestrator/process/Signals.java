package orchestrator.process;

/** What the process does when it is told to stop. */
public final class Signals {
    private static final int SIGINT = 2;

    private Signals() {}

    /** Runs the work before any exit. The JVM keeps the status, 130 or 143; a second Ctrl+C ends it at once. */
    public static void onShutdown(Runnable work) {
        Runtime.getRuntime()
                .addShutdownHook(new Thread(
                        () -> {
                            Libc.C.signal(SIGINT, 0);
                            work.run();
                        },
                        "shutdown"));
    }
}
