package orchestrator.github;

/** GitHub understood a request and said no. Asking again would not help. */
public final class Refused extends RuntimeException {
    private final int status;

    public Refused(int status, String message) {
        super(message);
        this.status = status;
    }

    public int status() {
        return status;
    }

    public boolean gone() {
        return status == 404 || status == 410;
    }
}
