package orchestrator.github;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import orchestrator.process.Stopping;
import orchestrator.process.Tail;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import org.jspecify.annotations.Nullable;

/** HTTP with a deadline on the whole answer and a limit on its size. It follows no redirect and resends no write. */
final class Http {
    private static final Duration DEADLINE = Duration.ofSeconds(30);

    /** A page of a hundred comments, each as long as GitHub allows, fits. */
    private static final int MAX_BYTES = 40 << 20;

    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .executor(Threads.IO)
            .build();

    private Http() {}

    static HttpResponse<byte[]> send(HttpRequest request) {
        return send(request, info -> new Limited());
    }

    /** The end of a file of any length; empty when it is not served. */
    static String tail(URI uri) {
        var tail = new Tail();
        var response = send(
                HttpRequest.newBuilder(uri).build(),
                HttpResponse.BodyHandlers.ofByteArrayConsumer(
                        chunk -> chunk.ifPresent(bytes -> tail.write(bytes, 0, bytes.length))));
        return response.statusCode() == 200 ? tail.text() : "";
    }

    private static <T> HttpResponse<T> send(HttpRequest request, HttpResponse.BodyHandler<T> body) {
        var sending = CLIENT.sendAsync(request, body);
        try {
            return sending.get(DEADLINE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new Unavailable(
                    "%s %s got no answer: %s"
                            .formatted(request.method(), request.uri().getPath(), requireNonNullElse(e.getCause(), e)),
                    e);
        } catch (InterruptedException e) {
            throw new Stopping(e);
        } finally {
            sending.cancel(true);
        }
    }

    /** Collects a body, and hangs up once it is too long. */
    private static final class Limited implements HttpResponse.BodySubscriber<byte[]> {
        private final HttpResponse.BodySubscriber<byte[]> whole = HttpResponse.BodySubscribers.ofByteArray();
        private Flow.@Nullable Subscription subscription;
        private long bytes;

        @Override
        public CompletionStage<byte[]> getBody() {
            return whole.getBody();
        }

        @Override
        public void onSubscribe(Flow.Subscription given) {
            subscription = given;
            whole.onSubscribe(given);
        }

        @Override
        public void onNext(List<ByteBuffer> buffers) {
            bytes += buffers.stream().mapToLong(ByteBuffer::remaining).sum();
            if (bytes <= MAX_BYTES) {
                whole.onNext(buffers);
            } else {
                whole.onError(new IOException("it is longer than " + (MAX_BYTES >> 20) + " MiB"));
                requireNonNull(subscription).cancel();
            }
        }

        @Override
        public void onError(Throwable failure) {
            whole.onError(failure);
        }

        @Override
        public void onComplete() {
            whole.onComplete();
        }
    }
}
