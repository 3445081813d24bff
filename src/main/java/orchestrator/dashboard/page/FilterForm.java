package orchestrator.dashboard.page;

import static j2html.TagCreator.a;
import static j2html.TagCreator.button;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.form;
import static j2html.TagCreator.input;
import static j2html.TagCreator.label;
import static j2html.TagCreator.span;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.text;

import j2html.tags.DomContent;
import j2html.tags.specialized.InputTag;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import orchestrator.dashboard.data.Facet;
import orchestrator.dashboard.data.Facts;

/** The filters of a page, as a form that puts them in its address. */
final class FilterForm {
    private static final List<Map.Entry<String, String>> RANGES = List.of(
            Map.entry("3d", "3 days"), Map.entry("7d", "7 days"), Map.entry("30d", "30 days"), Map.entry("all", "All"));

    /** Parameters that no field of the form holds, and that a change of filter keeps. */
    private static final List<String> KEPT = List.of("tz", "range", "tokens");

    private final Visit visit;
    private final List<DomContent> fields = new ArrayList<>();

    FilterForm(Visit visit) {
        this.visit = visit;
    }

    static DomContent ranges(Visit visit, String usual) {
        return Parts.choices(
                "Period",
                visit.range(usual),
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
        var state = chosen.isEmpty() ? "" : ": " + (chosen.size() == 1 ? chosen.get(0) : chosen.size() + " chosen");
        return menu(
                facet.title() + state,
                !chosen.isEmpty(),
                each(values, value -> checkbox(facet.parameter(), value, value)));
    }

    FilterForm dates() {
        var ends = List.of(Map.entry("from", "From"), Map.entry("to", "To"));
        return menu(
                "Dates",
                visit.range("").equals("custom"),
                each(ends, end -> label(span(end.getValue()), field("date", end.getKey()))));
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

    DomContent html() {
        var address = visit.address();
        var kept = KEPT.stream().filter(name -> !address.text(name).isEmpty()).toList();
        return form().withAction(address.path())
                .withClass("filters")
                .attr("aria-label", "Filters")
                .with(fields)
                .with(kept.stream().map(name -> field("hidden", name)))
                .with(
                        button("Apply"),
                        Parts.when(
                                address.parameters().size() > kept.size(),
                                () -> a("Clear")
                                        .withHref(visit.page(address.path()).toString())));
    }

    private FilterForm menu(String title, boolean active, DomContent options) {
        fields.add(details(summary(title), div(options, button("Apply")))
                .withClass(active ? "menu active" : "menu")
                .attr("name", "filter"));
        return this;
    }

    private InputTag field(String type, String name) {
        return input().withType(type).withName(name).withValue(visit.address().text(name));
    }

    private DomContent checkbox(String name, String value, String words) {
        return label(
                input().withType("checkbox")
                        .withName(name)
                        .withValue(value)
                        .withCondChecked(visit.address().all(name).contains(value)),
                text(words));
    }
}
