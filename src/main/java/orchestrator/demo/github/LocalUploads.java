package orchestrator.demo.github;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import orchestrator.text.Digest;

/** Files that people attach, as in a private repository: only the signed address in a rendered text serves one. */
public final class LocalUploads {
    private static final Pattern PLAIN = Pattern.compile("/user-attachments/assets/([\\w-]+)");
    private static final Pattern SIGNED = Pattern.compile("/private-user-images/1/2-([\\w-]+)\\.png");

    private final Supplier<String> url;
    private final String signature = Digest.random(16);
    private final Map<String, byte[]> files = new ConcurrentHashMap<>();

    LocalUploads(Supplier<String> url) {
        this.url = url;
    }

    /** The address that GitHub's editor puts into the text. */
    public String add(byte[] file) {
        var id = Digest.random(12);
        files.put(id, file.clone());
        return url.get() + "/user-attachments/assets/" + id;
    }

    String rendered(String text) {
        return PLAIN.matcher(text)
                .results()
                .map(found -> "<img alt=\"\" src=\"%s/private-user-images/1/2-%s.png?v=4&amp;jwt=%s\">"
                        .formatted(url.get(), found.group(1), signature))
                .collect(joining());
    }

    /** A signed address refuses a request that also brings a token. */
    Optional<Response> answer(Exchange request, String token) {
        var signed = SIGNED.matcher(request.path());
        if (!signed.matches() && !PLAIN.matcher(request.path()).matches()) {
            return Optional.empty();
        }
        return Optional.of(Optional.ofNullable(signed.matches() ? files.get(signed.group(1)) : null)
                .filter(file ->
                        token.isEmpty() && signature.equals(request.query().get("jwt")))
                .map(file -> new Response(200, Map.of("Content-Type", "image/png"), file))
                .orElseThrow(HttpRefusal::notFound));
    }
}
