package orchestrator.process;

/** Something outside could not be read or reached just now. The pass ends and is tried again later. */
public class Unavailable extends RuntimeException {
    public Unavailable(String message) {
        super(message);
    }

    public Unavailable(String message, Throwable cause) {
        super(message, cause);
    }
}
