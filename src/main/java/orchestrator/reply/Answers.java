package orchestrator.reply;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import orchestrator.text.Fences;
import orchestrator.text.Text;

/**
 * What a developer's reply says to people, which is all of it but its report.
 *
 * @param byPlace the text under each line {@code ANSWER <place>:}
 * @param rest the text under none
 * @param ack its reason for changing nothing
 */
public record Answers(Map<String, String> byPlace, String rest, Optional<String> ack) {
    private static final Pattern OPENER = Pattern.compile(
            "(?i) {0,3}(?:#{1,6} |[-*] )?[*_`]{0,4}ANSWER +(?:to +)?(?:thread +)?#?(\\d{1,19}|issue|pull)(?: request)?[*_`]{0,4}(?::(?:[*_`]{1,4}(?!\\S))?(.*)|\\s*)",
            Pattern.DOTALL);

    /** An answer for a place that is not among these counts as text for none. */
    public static Answers of(String reply, Collection<String> places) {
        var sections = new LinkedHashMap<String, List<String>>();
        var place = "";
        boolean inReport = false;
        boolean reasonFollows = false;
        for (var line : Fences.lines(withBareMarkers(reply))) {
            var text = line.text();
            var opener = OPENER.matcher(line.fenced() ? "" : text);
            var ack = line.fenced() ? Optional.<String>empty() : Markup.after("ACK", text.strip());
            if (!line.fenced() && Markup.is("REPORT", "READY|END|VERIFIED\\s.*", text)) {
                inReport = Markup.is("REPORT", "READY", text);
                place = "";
            } else if (ack.isPresent() || (reasonFollows && !text.isBlank())) {
                reasonFollows = ack.filter(String::isEmpty).isPresent();
                place = "";
            } else if (!inReport) {
                if (opener.matches()) {
                    place = places.contains(Text.lower(opener.group(1))) ? Text.lower(opener.group(1)) : "";
                    text = Objects.requireNonNullElse(opener.group(2), "").strip();
                }
                sections.computeIfAbsent(place, key -> new ArrayList<>()).add(text);
            }
        }
        var byPlace = new HashMap<String, String>();
        sections.forEach((key, lines) -> byPlace.put(key, Text.between(lines)));
        byPlace.values().removeIf(String::isBlank);
        var rest = Objects.requireNonNullElse(byPlace.remove(""), "");
        return new Answers(Map.copyOf(byPlace), rest, OneLiners.ack(reply));
    }

    /** All that is meant for no one place. Beside other words, a reason such as "answered" adds nothing. */
    public String general() {
        return Text.paragraphs(
                rest,
                ack.filter(reason -> rest.isBlank() || reason.split("\\s+", -1).length > 2)
                        .orElse(""));
    }

    private static String withBareMarkers(String reply) {
        Predicate<String> isAck = line -> Markup.after("ACK", line).isPresent();
        return Markup.unfenced(
                Markup.unfenced(reply, isAck, isAck),
                line -> Markup.is("REPORT", "READY|VERIFIED\\s.*", line),
                line -> Markup.is("REPORT", "END|VERIFIED\\s.*", line));
    }
}
