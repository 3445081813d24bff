package orchestrator.dashboard.page;

import static j2html.TagCreator.b;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.i;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.tag;
import static j2html.TagCreator.text;
import static java.util.stream.Collectors.joining;

import j2html.tags.DomContent;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import orchestrator.dashboard.data.DayRange;

/** Charts as plain HTML, which needs no script and keeps its text readable at any width. */
final class Charts {
    private static final int GRID_LINES = 4;
    private static final int MAX_DATES = 5;
    private static final List<String> WEEKDAYS = List.of("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun");

    /** Values in one of the style sheet's colours. */
    record Series(String name, String colour, List<Double> values) {
        static <T> Series of(String name, String colour, Collection<T> items, ToDoubleFunction<T> value) {
            return new Series(
                    name, colour, items.stream().map(value::applyAsDouble).toList());
        }

        static Series of(String name, String colour, long[] counts) {
            return new Series(
                    name, colour, Arrays.stream(counts).asDoubleStream().boxed().toList());
        }
    }

    private Charts() {}

    /** Stacked columns over time, with dollars as a line on a scale of its own if there are any. */
    static DomContent columns(
            DayRange period,
            List<Series> series,
            DoubleFunction<String> shown,
            DoubleFunction<String> onAxis,
            Optional<Series> dollars) {
        var slots = IntStream.range(0, period.slots()).boxed().toList();
        double top = roundedUp(
                slots.stream().mapToDouble(slot -> sum(series, slot)).max().orElse(0));
        double dollarTop =
                roundedUp(dollars.map(line -> Collections.max(line.values)).orElse(0.0));
        var plot = Parts.box(
                "plot",
                each(
                        slots,
                        slot -> Parts.box(
                                slot * 2 < slots.size() ? "column" : "column late",
                                each(series, each -> part(each, "height", each.values.get(slot) / top)),
                                Parts.box(
                                        "tip",
                                        strong(Visit.day(period.startOf(slot))),
                                        each(series, each -> div(key(each), b(shown.apply(each.values.get(slot))))),
                                        each(dollars.stream()
                                                .map(line ->
                                                        div(key(line), b(Shown.dollars(line.values.get(slot))))))))));
        dollars.ifPresent(line -> plot.with(line("line", line.values, dollarTop, 0.5)));
        int every = (slots.size() - 1) / (slots.size() <= 7 ? 7 : MAX_DATES) + 1;
        var dates = each(
                slots,
                slot -> div(Parts.when(
                        (slots.size() - 1 - slot) % every == (every - 1) / 2,
                        () -> span(Visit.day(period.startOf(slot))))));
        var table = new DataTable<>(slots)
                .words("From", slot -> period.startOf(slot).toString());
        series.forEach(each -> table.number(each.name, each.values::get, shown));
        return each(
                Parts.box(
                                "chart",
                                axis(top, onAxis),
                                plot,
                                dollars.isEmpty() ? div() : axis(dollarTop, Charts::dollarsOnAxis),
                                Parts.box("dates", dates))
                        .attr("aria-hidden", true),
                Parts.box(
                        "under",
                        legend(Stream.concat(series.stream(), dollars.stream()).toList()),
                        details(summary("Table"), table.html("The chart's figures"))));
    }

    /** A stacked bar for each label. */
    static DomContent bars(List<DomContent> labels, List<Series> series, IntFunction<String> shown) {
        if (labels.isEmpty()) {
            return Parts.note("None in this selection.");
        }
        var rows = IntStream.range(0, labels.size()).boxed().toList();
        double top = rows.stream().mapToDouble(row -> sum(series, row)).max().orElse(0);
        return each(
                Parts.box(
                        "bars",
                        each(
                                rows,
                                row -> div(
                                        div(labels.get(row)),
                                        Parts.box(
                                                "bar",
                                                each(series, each -> part(each, "width", each.values.get(row) / top))),
                                        span(shown.apply(row)).withClass("number")))),
                Parts.when(series.size() > 1, () -> Parts.box("under", legend(series))));
    }

    static DomContent sparkline(List<Double> values) {
        return line("spark", values, Collections.max(values) * 1.05, 0);
    }

    static DomContent heatmap(long[][] tokens) {
        double top = (double) Math.max(
                1, Arrays.stream(tokens).flatMapToLong(Arrays::stream).max().orElse(0));
        var grid = Parts.box("heatmap").attr("role", "img").attr("aria-label", "Tokens by weekday and hour");
        for (int day = 0; day < tokens.length; day++) {
            grid.with(span(WEEKDAYS.get(day)));
            for (int hour = 0; hour < tokens[day].length; hour++) {
                grid.with(i().withStyle("--heat:" + percent(tokens[day][hour] / top))
                        .withTitle(String.format(
                                Locale.ROOT, "%s %02d:00, %s tokens", WEEKDAYS.get(day), hour, Shown.count((double)
                                        tokens[day][hour]))));
            }
        }
        grid.with(span())
                .with(Stream.of("00", "06", "12", "18")
                        .map(hour -> span(hour + ":00").withClass("hour")));
        return each(
                grid,
                Parts.box(
                        "under",
                        Parts.box("scale", text("0"), i(), text(Shown.brief(top) + " tokens"))
                                .attr("aria-label", "Scale")));
    }

    static String dollarsOnAxis(double usd) {
        return "$" + Shown.brief(usd);
    }

    static String percent(double share) {
        return Math.round(Double.isFinite(share) ? share * 10_000 : 0) / 100.0 + "%";
    }

    /** The inset, in slots, is where the first point stands. */
    private static DomContent line(String classes, List<Double> values, double top, double inset) {
        var points = IntStream.range(0, values.size())
                .mapToObj(i -> (i + inset) + "," + (top > 0 ? 100 - Math.round(values.get(i) / top * 100) : 100))
                .collect(joining(" "));
        return tag("svg")
                .attr("class", classes)
                .attr("viewBox", "0 0 " + (values.size() - 1 + 2 * inset) + " 100")
                .attr("preserveAspectRatio", "none")
                .attr("aria-hidden", true)
                .with(tag("polyline").attr("points", points));
    }

    private static DomContent part(Series series, String dimension, double share) {
        return Parts.when(share > 0, () -> i().withClass(series.colour).withStyle(dimension + ":" + percent(share)));
    }

    private static DomContent axis(double top, DoubleFunction<String> shown) {
        return Parts.box(
                "axis",
                each(IntStream.rangeClosed(0, GRID_LINES)
                        .mapToObj(line -> span(shown.apply(top * line / GRID_LINES)))));
    }

    private static DomContent legend(List<Series> series) {
        return Parts.box("legend", each(series, Charts::key));
    }

    private static DomContent key(Series series) {
        return span(i().withClass("key " + series.colour), text(series.name));
    }

    private static double sum(List<Series> series, int index) {
        return series.stream().mapToDouble(each -> each.values.get(index)).sum();
    }

    /** The least top that puts the grid's lines on round numbers. */
    private static double roundedUp(double most) {
        double step = most > 0 ? most / GRID_LINES : 1;
        double unit = Math.pow(10, Math.floor(Math.log10(step)));
        return GRID_LINES
                * unit
                * Stream.of(1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0)
                        .filter(times -> times * unit >= step)
                        .findFirst()
                        .orElse(10.0);
    }
}
