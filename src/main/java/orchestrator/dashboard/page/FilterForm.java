package orchestrator.dashboard.page;

import static j2html.TagCreator.a;
import static j2html.TagCreator.button;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.form;
import static j2html.TagCreator.input;
import static j2html.TagCreator.label;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import j2html.tags.specialized.InputTag;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import orchestrator.dashboard.data.Facet;
import orchestrator.dashboard.data.Facts;

/** The filters of a page, as a form that puts them in its address. */
final class FilterForm {
    private static final List<Map.Entry<String, String>> RANGES = List.of(
            Map.entry("3d", "3 days"), Map.entry("7d", "7 days"), Map.entry("30d", "30 days"), Map.entry("all", "All"));

    private final Visit visit;
    private final Map<String, String> mistakes;
    private final List<DomContent> fields = new ArrayList<>();

    /** The parameters that have a field. A change of filter keeps the others as they are. */
    private final Set<String> shown = new HashSet<>();

    FilterForm(Visit visit) {
        this.visit = visit;
        mistakes = visit.filters().mistakes();
    }

    static DomContent ranges(Visit visit, String usual) {
        return Parts.choices(
                "Period",
                visit.filters().range(usual),
                RANGES,
                range -> visit.address()
                        .without("from", "to", "page")
                        .with("range", range)
                        .toString());
    }

    FilterForm facets(Facts facts, Facet... facets) {
        Arrays.stream(facets).forEach(facet -> facet(facet, facts.values(facet)));
        return this;
    }

    FilterForm facet(Facet facet, Collection<String> known) {
        var chosen = visit.address().all(facet.parameter());
        var values = new TreeSet<>(known);
        values.addAll(chosen);
        shown.add(facet.parameter());
        var state = chosen.isEmpty() ? "" : ": " + (chosen.size() == 1 ? chosen.get(0) : chosen.size() + " chosen");
        return menu(
                facet.title() + state,
                !chosen.isEmpty(),
                each(values, value -> checkbox(facet.parameter(), value, value)));
    }

    /** A browser empties a date field that holds no date, so a mistake is shown as text. */
    FilterForm dates() {
        var ends = List.of(Map.entry("from", "From"), Map.entry("to", "To"));
        return menu(
                "Dates",
                visit.filters().range("").equals("custom")
                        || !visit.address().text("tz").isEmpty(),
                each(
                        each(
                                ends,
                                end -> label(
                                        span(end.getValue()),
                                        field(mistakes.containsKey(end.getKey()) ? "text" : "date", end.getKey()))),
                        label(
                                span("Zone"),
                                field("text", "tz").withPlaceholder(visit.zone().getId()))));
    }

    FilterForm issue() {
        fields.add(field("text", "issue")
                .withPlaceholder("Issue #")
                .attr("aria-label", "Issue number")
                .withClass("short"));
        return this;
    }

    FilterForm search() {
        fields.add(field("search", "q")
                .withPlaceholder("Search prompts, steps and answers")
                .attr("aria-label", "Search"));
        return this;
    }

    FilterForm toggle(String name, String words) {
        fields.add(checkbox(name, "1", words));
        return this;
    }

    /** The form, and under it what it selects. No figure is shown for a choice that cannot be understood. */
    DomContent above(Supplier<DomContent> results) {
        return each(html(), mistakes.isEmpty() ? results.get() : mistakes());
    }

    DomContent mistakes() {
        return each(
                mistakes.values(), mistake -> p(mistake).withClass("banner bad").attr("role", "alert"));
    }

    DomContent html() {
        var address = visit.address();
        var kept = address.without("page").parameters().entrySet().stream()
                .filter(parameter -> !shown.contains(parameter.getKey()) && !mistakes.containsKey(parameter.getKey()))
                .<DomContent>flatMap(parameter -> parameter.getValue().stream()
                        .map(value -> input().withType("hidden")
                                .withName(parameter.getKey())
                                .withValue(value)));
        var cleared = address.without("page")
                .without(Filters.CARRIED.stream()
                        .filter(name -> !name.equals("tz") || mistakes.containsKey(name))
                        .toArray(String[]::new));
        return form().withAction(address.path())
                .withClass("filters")
                .attr("aria-label", "Filters")
                .attr("autocomplete", "off")
                .with(fields)
                .with(kept)
                .with(
                        button("Apply"),
                        Parts.when(
                                !cleared.equals(address.without("page")),
                                () -> a("Clear").withHref(cleared.toString())));
    }

    private FilterForm menu(String title, boolean active, DomContent options) {
        fields.add(details(summary(title), div(options, button("Apply")))
                .withClass(active ? "menu active" : "menu")
                .attr("name", "filter"));
        return this;
    }

    private InputTag field(String type, String name) {
        shown.add(name);
        return input().withType(type)
                .withName(name)
                .withValue(visit.address().text(name))
                .condAttr(mistakes.containsKey(name), "aria-invalid", "true");
    }

    private DomContent checkbox(String name, String value, String words) {
        shown.add(name);
        return label(
                input().withType("checkbox")
                        .withName(name)
                        .withValue(value)
                        .withCondChecked(visit.address().all(name).contains(value)),
                text(words));
    }
}
