package orchestrator.run;

import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import orchestrator.config.Setting;
import orchestrator.engine.Pass;
import orchestrator.github.Uploads;
import orchestrator.process.Threads;
import orchestrator.process.Unavailable;
import orchestrator.sandbox.Workplace;
import orchestrator.text.Addresses;
import orchestrator.text.Digest;
import orchestrator.text.Disk;
import orchestrator.text.Text;

/** Saves images where the agents can read them. That is outside the worktree, so that no commit picks one up. */
record Images(Pass pass) {
    private static final int MOST = 20;

    /** The formats that models can look at, each with how its files begin. */
    private enum Format {
        PNG("\\x89PNG"),
        JPG("\\xff\\xd8\\xff"),
        GIF("GIF8[79]a"),
        WEBP("RIFF.{4}WEBP");

        private final Pattern start;

        Format(String start) {
            this.start = Pattern.compile(start, Pattern.DOTALL);
        }

        static Optional<Format> of(byte[] file) {
            var head = new String(file, 0, Math.min(file.length, 12), StandardCharsets.ISO_8859_1);
            return Stream.of(values())
                    .filter(format -> format.start.matcher(head).lookingAt())
                    .findFirst();
        }

        Path file(String address) {
            return Path.of(Digest.sha256(address).substring(0, 12) + "." + Text.lower(name()));
        }
    }

    /** A line for each address: where its file is, or why there is none. */
    String fetched(Map<String, Uploads.Page> files) {
        var lines = Threads.map(
                files.entrySet().stream().limit(MOST).toList(),
                file -> "- %s: %s"
                        .formatted(Text.code(Text.head(file.getKey(), 300)), outcome(file.getKey(), file.getValue())));
        return String.join("\n", lines)
                + (files.size() > MOST
                        ? "\n- %d more were not fetched, since the limit is %d.".formatted(files.size() - MOST, MOST)
                        : "");
    }

    private String outcome(String written, Uploads.Page page) {
        var folder = Workplace.imagesIn(pass.project().homes().of(pass.number()));
        var saved = Stream.of(Format.values())
                .map(format -> folder.resolve(format.file(written)))
                .filter(Files::isRegularFile)
                .findFirst();
        if (saved.isPresent()) {
            return saved.get().toString();
        }
        var address = Addresses.parse(written);
        if (address.isEmpty()) {
            return "not fetched, since it is no whole web address. It may be a file of the repository";
        }
        try {
            var bytes = pass.github()
                    .uploads()
                    .fetch(address.get(), page, pass.view().setting(Setting.GITHUB_SERVER_URL));
            return Format.of(bytes)
                    .map(format -> {
                        var file = folder.resolve(format.file(written));
                        Disk.write(file, bytes);
                        return file.toString();
                    })
                    .orElse("not saved, since it is no PNG, JPEG, GIF or WebP image");
        } catch (Uploads.Missing | Unavailable | UncheckedIOException e) {
            return "not fetched, since " + e.getMessage();
        }
    }
}
