package orchestrator.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.text.Text;

/** Reads a .env file as people write them. Nothing is expanded, and the first line to name a key wins. */
public final class DotEnv {
    private static final int MAX_BYTES = 1 << 20;
    private static final Pattern ASSIGNMENT =
            Pattern.compile("(?:export\\s+)?([A-Za-z_][\\w.-]*)\\s*(?:=(.*))?", Pattern.DOTALL);
    private static final Pattern QUOTED = Pattern.compile("([\"'])(.*?)\\1(?:\\s+#.*)?", Pattern.DOTALL);

    private DotEnv() {}

    /** A missing file is empty. What cannot be read is added to the problems, without its text: it may be a secret. */
    static Map<String, String> read(Path file, List<String> problems) {
        try (var in = Files.newInputStream(file)) {
            var bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                problems.add(file + " must be no larger than 1 MiB");
                return Map.of();
            }
            var text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return parse(text, problem -> problems.add(file + ", " + problem));
        } catch (NoSuchFileException e) {
            return Map.of();
        } catch (CharacterCodingException e) {
            problems.add(file + " must be saved as UTF-8");
        } catch (IOException e) {
            problems.add(file + " cannot be read: " + e);
        }
        return Map.of();
    }

    static Map<String, String> parse(String text, Consumer<String> problems) {
        var values = new LinkedHashMap<String, String>();
        // No-break spaces come with text that is copied from a web page, and no shell would split words at them.
        var lines = text.replace("\ufeff", "")
                .replaceAll("[\u00a0\u2007\u202f]", " ")
                .lines()
                .map(Text::trim)
                .toList();
        for (int i = 0; i < lines.size(); i++) {
            var assignment = ASSIGNMENT.matcher(lines.get(i));
            if (assignment.matches() && lines.get(i).indexOf('\0') < 0) {
                values.putIfAbsent(
                        Setting.spelling(assignment.group(1)), value(requireNonNullElse(assignment.group(2), "")));
            } else if (!lines.get(i).isEmpty() && !lines.get(i).startsWith("#")) {
                problems.accept("line " + (i + 1) + ": expected NAME=value on one line, or a # comment");
            }
        }
        return values;
    }

    /** The setting's value in a file's text; empty when it is blank or not there. */
    public static String valueIn(String text, Setting<?> setting) {
        return parse(text, problem -> {}).getOrDefault(setting.name(), "");
    }

    /** The text with the setting at this value. Every other line stays as it is, and so does a comment on its own. */
    public static String with(String text, Setting<?> setting, String value) {
        var lines = new ArrayList<>(List.of(text.split("(?<=\n)|(?<=\r)(?!\n)", -1)));
        int at = IntStream.range(0, lines.size())
                .filter(i -> parse(lines.get(i), problem -> {}).containsKey(setting.name()))
                .findFirst()
                .orElse(lines.size());
        if (at == lines.size()) {
            var end = text.contains("\r\n") ? "\r\n" : "\n";
            lines.add((text.isEmpty() || text.endsWith("\n") ? "" : end) + setting.name() + "=" + end);
        }
        var line = lines.get(at).contains("=") ? lines.get(at) : lines.get(at).replaceFirst("(?=\\s*$)", "=");
        int start = line.indexOf('=') + 1;
        var rest = line.substring(start);
        var tail = rest.substring(
                Text.trimEnd(rest.substring(0, commentStart(rest))).length());
        return Stream.of("", "\"", "'")
                .map(quote -> line.substring(0, start) + quote + value + quote + tail)
                .filter(written -> valueIn(written, setting).equals(value))
                .findFirst()
                .map(written -> String.join("", lines.subList(0, at))
                        + written
                        + String.join("", lines.subList(at + 1, lines.size())))
                .orElseThrow(() ->
                        new BadSettings(List.of(setting.name() + " cannot be written to a .env file as " + value)));
    }

    /** A name that is fit for a message. A token that was pasted on a line of its own also reads as a name. */
    static String shown(String name) {
        return name.matches("[A-Z][A-Z\\d_]{0,59}|[a-z_]{1,30}") ? name : Text.head(name, 4) + "***";
    }

    private static String value(String written) {
        var quoted = QUOTED.matcher(Text.trim(written));
        return quoted.matches() && !closesEarly(quoted.group(2), quoted.group(1))
                ? quoted.group(2)
                : Text.trim(written.substring(0, commentStart(written)));
    }

    /** In "./my tool" --mode "fast", the outer quotes are no pair: the first closes at the end of a word. */
    private static boolean closesEarly(String inside, String quote) {
        int at = inside.indexOf(quote);
        return at > 0 && (inside.startsWith(" ", at + 1) || inside.startsWith(";", at + 1));
    }

    /** A # after a space and outside quotes starts a comment, but after a ; it skips one list entry. */
    private static int commentStart(String value) {
        char quote = 0;
        char lastSeen = 0;
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            if (c == quote) {
                quote = 0;
            } else if (quote == 0 && (c == '"' || c == '\'') && value.indexOf(c, i + 1) > 0) {
                quote = c;
            } else if (quote == 0 && c == '#' && i > 0 && Text.isSpace(value.charAt(i - 1)) && lastSeen != ';') {
                return i;
            }
            lastSeen = Text.isSpace(c) ? lastSeen : c;
        }
        return value.length();
    }
}
