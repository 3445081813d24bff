package orchestrator.github;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The last answer to each GET, so that asking again can cost no quota. None is used until GitHub has confirmed it. The
 * least used go first.
 */
final class ResponseCache {
    private static final long MAX_IN_MEMORY = 2 << 20;
    private static final long MAX_ON_DISK = 256 << 20;
    private static final int ENTRY_OVERHEAD = 600;

    private final Cache<String, CachedAnswer> memory = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_IN_MEMORY)
            .<String, CachedAnswer>weigher((uri, answer) -> answer.packed().length + ENTRY_OVERHEAD)
            .build();
    private volatile Optional<AnswerFiles> files = Optional.empty();

    void keepIn(Path folder) {
        files = Optional.of(new AnswerFiles(folder, MAX_ON_DISK));
    }

    Optional<CachedAnswer> get(URI uri) {
        return Optional.ofNullable(memory.get(
                uri.toString(), missing -> files.flatMap(disk -> disk.read(uri)).orElse(null)));
    }

    void put(URI uri, HttpResponse<byte[]> response) {
        response.headers()
                .firstValue("ETag")
                .map(etag -> CachedAnswer.of(etag, response))
                .ifPresent(answer -> {
                    memory.put(uri.toString(), answer);
                    files.ifPresent(disk -> disk.write(uri, answer));
                });
    }
}
