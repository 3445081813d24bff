package orchestrator.demo.github;

/** An answer of the local GitHub that is not a success. */
final class HttpRefusal extends RuntimeException {
    final int status;

    HttpRefusal(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    static HttpRefusal notFound() {
        return new HttpRefusal(404, "Not Found");
    }

    static void unless(boolean valid, String message) {
        if (!valid) {
            throw new HttpRefusal(422, message);
        }
    }
}
