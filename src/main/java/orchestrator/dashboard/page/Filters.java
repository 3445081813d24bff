package orchestrator.dashboard.page;

import java.time.LocalDate;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.stream.Stream;
import orchestrator.dashboard.data.DayRange;
import orchestrator.dashboard.data.Facet;
import orchestrator.dashboard.data.Facts;
import orchestrator.dashboard.data.Selection;
import orchestrator.text.Text;

/** What a visit's address chooses to look at. */
record Filters(Visit visit) {
    /** The period of the pages that add records up. */
    static final String USUAL_RANGE = "7d";

    /** The parameters that go along from page to page. */
    static final List<String> CARRIED = Stream.concat(
                    Stream.of(Facet.values()).map(Facet::parameter),
                    Stream.of("issue", "range", "from", "to", "q", "failed", "real", "tz"))
            .toList();

    /** The periods that have a button, in days. */
    private static final Map<String, Integer> PRESETS = Map.of("3d", 3, "7d", 7, "30d", 30);

    static Optional<ZoneId> zone(PageAddress address) {
        return address.parsed(
                "tz",
                "a time zone such as Europe/Berlin",
                text -> ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                        .filter(text::equalsIgnoreCase)
                        .findFirst()
                        .orElse(text)));
    }

    /** What is wrong with each parameter that is. The other methods throw unless this is empty. */
    Map<String, String> mistakes() {
        var mistakes = new LinkedHashMap<String, String>();
        for (var reading : List.<Supplier<?>>of(
                this::preset, () -> date("from"), this::last, () -> zone(visit.address()), visit.address()::issue)) {
            try {
                var unused = reading.get();
            } catch (PageAddress.Mistaken e) {
                mistakes.putIfAbsent(e.parameter, String.valueOf(e.getMessage()));
            }
        }
        return mistakes;
    }

    /** The name of the chosen period, or "custom". */
    String range(String usual) {
        var address = visit.address();
        if (!(address.text("from") + address.text("to")).isEmpty()) {
            return "custom";
        }
        return address.text("range").isEmpty() ? usual : Text.lower(address.text("range"));
    }

    /** Periods end today, not at the newest record, so that a dead daemon or sync shows as empty days. */
    Selection selection(Facts facts, String usualRange, Facet... facets) {
        var last = last();
        var days = PRESETS.get(range(usualRange));
        var oldest = facts.oldest()
                .map(time -> LocalDate.ofInstant(time, visit.zone()))
                .filter(last::isAfter)
                .orElse(last);
        var first = days != null ? last.minusDays(days - 1L) : date("from").orElse(oldest);
        return new Selection(
                new DayRange(first, last, visit.zone()),
                facet -> List.of(facets).contains(facet) ? visit.address().all(facet.parameter()) : List.of(),
                visit.address().issue().map(OptionalInt::of).orElse(OptionalInt.empty()));
    }

    private Optional<String> preset() {
        return visit.address()
                .parsed(
                        "range",
                        "a period: choose 3d, 7d, 30d or all",
                        text -> Optional.of(Text.lower(text))
                                .filter(range -> range.equals("all") || PRESETS.containsKey(range))
                                .orElseThrow(IllegalArgumentException::new));
    }

    private LocalDate last() {
        var last = date("to").orElseGet(() -> LocalDate.ofInstant(visit.now(), visit.zone()));
        if (date("from").filter(last::isBefore).isPresent()) {
            throw new PageAddress.Mistaken("from", "The period ends on " + last + ", before it begins.");
        }
        return last;
    }

    private Optional<LocalDate> date(String name) {
        return visit.address()
                .parsed(name, "a date such as 2026-09-01", text -> LocalDate.parse(text.length() == 10 ? text : ""));
    }
}
