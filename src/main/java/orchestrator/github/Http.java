package orchestrator.github;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import orchestrator.config.Network;
import orchestrator.process.Stopping;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import org.jspecify.annotations.Nullable;

/** HTTP with a deadline on the whole answer and a limit on its size. It follows no redirect and resends no write. */
final class Http {
    private static final Duration DEADLINE = Duration.ofSeconds(30);

    /** A page of a hundred comments, each as long as GitHub allows, fits. */
    private static final int MAX_BYTES = 40 << 20;

    /** A client has a thread of its own, so equal ways share one. */
    private static final Map<Way, HttpClient> CLIENTS = new ConcurrentHashMap<>();

    static {
        // Java would otherwise drop a proxy's login from the request that opens a tunnel.
        System.setProperty("jdk.http.auth.tunneling.disabledSchemes", "");
    }

    /** @param tls where the authorities come from; empty for plain HTTP, which need not load them */
    private record Way(Optional<Network.Proxy> proxy, Optional<Network> tls) {
        HttpClient client() {
            var client =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).executor(Threads.IO);
            proxy.ifPresent(through ->
                    client.proxy(ProxySelector.of(InetSocketAddress.createUnresolved(through.host(), through.port()))));
            tls.ifPresent(network -> client.sslContext(Authorities.with(network.authorities())));
            return client.build();
        }
    }

    private final Network network;

    Http(Network network) {
        this.network = network;
    }

    HttpResponse<byte[]> send(HttpRequest request, Abridgement kept) {
        return send(
                request,
                info -> info.statusCode() != 200 || kept.equals(Abridgement.NONE)
                        ? whole(MAX_BYTES)
                        : new Limited<>(
                                MAX_BYTES,
                                HttpResponse.BodySubscribers.ofInputStream(),
                                stream -> stream.thenApplyAsync(body -> abridged(body, kept), Threads.IO)));
    }

    HttpResponse<byte[]> send(HttpRequest request, int maxBytes) {
        return send(request, info -> whole(maxBytes));
    }

    /** The telling part of a job's log of any length; empty when it is not served. */
    String jobLog(URI uri) {
        var log = new JobLog();
        var response = send(
                HttpRequest.newBuilder(uri).build(),
                HttpResponse.BodyHandlers.ofByteArrayConsumer(chunk -> chunk.ifPresent(log::write)));
        return response.statusCode() == 200 ? log.excerpt() : "";
    }

    private <T> HttpResponse<T> send(HttpRequest request, HttpResponse.BodyHandler<T> body) {
        var proxy = network.proxyFor(request.uri());
        var way = new Way(
                proxy,
                Optional.of(network).filter(any -> "https".equals(request.uri().getScheme())));
        var sent = HttpRequest.newBuilder(request, (name, value) -> true);
        proxy.flatMap(Network.Proxy::authorization).ifPresent(login -> sent.header("Proxy-Authorization", login));
        var sending = CLIENTS.computeIfAbsent(way, Way::client).sendAsync(sent.build(), body);
        try {
            var response = sending.get(DEADLINE.toSeconds(), TimeUnit.SECONDS);
            if (response.statusCode() == 407) {
                throw new Unavailable(
                        "the proxy wants a login, or refused ours. Set HTTPS_PROXY=http://USER:PASSWORD@HOST:PORT");
            }
            return response;
        } catch (ExecutionException | TimeoutException e) {
            Threads.crashIfOutOfMemory(e);
            throw new Unavailable(
                    "%s %s got no answer%s: %s"
                            .formatted(
                                    request.method(),
                                    request.uri().getPath(),
                                    proxy.map(through -> " through the proxy " + through)
                                            .orElse(""),
                                    why(requireNonNullElse(e.getCause(), e))),
                    e);
        } catch (InterruptedException e) {
            throw new Stopping(e);
        } finally {
            sending.cancel(true);
        }
    }

    private static HttpResponse.BodySubscriber<byte[]> whole(int most) {
        return new Limited<>(most, HttpResponse.BodySubscribers.ofByteArray(), bytes -> bytes);
    }

    private static byte[] abridged(InputStream body, Abridgement kept) {
        try (body) {
            return kept.page(body);
        } catch (IOException e) {
            throw new CompletionException(requireNonNullElse(e.getCause(), e));
        }
    }

    private static String why(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(CertificateException.class::isInstance)
                .findFirst()
                .map(cause -> "its certificate is not trusted (%s). %s"
                        .formatted(cause.getMessage(), Network.CERTIFICATE_FIX))
                .orElse(failure.toString());
    }

    /** Collects a body, and hangs up once it is too long. */
    private static final class Limited<T> implements HttpResponse.BodySubscriber<byte[]> {
        private final HttpResponse.BodySubscriber<T> whole;
        private final Function<CompletionStage<T>, CompletionStage<byte[]>> reading;
        private Flow.@Nullable Subscription subscription;
        private final int most;
        private long bytes;

        Limited(
                int most,
                HttpResponse.BodySubscriber<T> whole,
                Function<CompletionStage<T>, CompletionStage<byte[]>> reading) {
            this.most = most;
            this.whole = whole;
            this.reading = reading;
        }

        @Override
        public CompletionStage<byte[]> getBody() {
            return reading.apply(whole.getBody());
        }

        @Override
        public void onSubscribe(Flow.Subscription given) {
            subscription = given;
            whole.onSubscribe(given);
        }

        @Override
        public void onNext(List<ByteBuffer> buffers) {
            bytes += buffers.stream().mapToLong(ByteBuffer::remaining).sum();
            if (bytes <= most) {
                whole.onNext(buffers);
            } else {
                whole.onError(new IOException("it is longer than " + (most >> 20) + " MiB"));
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
