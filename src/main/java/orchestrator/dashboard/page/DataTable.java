package orchestrator.dashboard.page;

import static j2html.TagCreator.button;
import static j2html.TagCreator.each;
import static j2html.TagCreator.table;
import static j2html.TagCreator.tbody;
import static j2html.TagCreator.td;
import static j2html.TagCreator.text;
import static j2html.TagCreator.th;
import static j2html.TagCreator.thead;
import static j2html.TagCreator.tr;

import j2html.tags.DomContent;
import j2html.tags.specialized.TdTag;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** A table, told column by column. Our script lets the viewer sort it by any of them. */
final class DataTable<T> {
    private record Column<T>(String title, String classes, Function<T, TdTag> cell) {}

    private final Collection<T> rows;
    private final List<Column<T>> columns = new ArrayList<>();

    DataTable(Collection<T> rows) {
        this.rows = rows;
    }

    DataTable<T> column(String title, Function<T, DomContent> content) {
        columns.add(new Column<>(title, "", row -> td(content.apply(row))));
        return this;
    }

    DataTable<T> words(String title, Function<T, String> words) {
        return column(title, row -> text(words.apply(row)));
    }

    DataTable<T> time(String title, Visit visit, ToLongFunction<T> second) {
        columns.add(new Column<>(
                title, "", row -> td(visit.time(second.applyAsLong(row))).attr("data-value", second.applyAsLong(row))));
        return this;
    }

    DataTable<T> number(String title, ToDoubleFunction<T> value, DoubleFunction<String> shown) {
        columns.add(new Column<>(title, "number", row -> {
            double number = value.applyAsDouble(row);
            return td(shown.apply(number))
                    .attr("data-value", Double.isFinite(number) ? number : -1)
                    .withClass(number > 0 ? "number" : "number zero");
        }));
        return this;
    }

    /** A count that leads to what it counts. */
    DataTable<T> linkedCount(String title, ToLongFunction<T> value, Function<T, PageAddress> behind) {
        columns.add(new Column<>(title, "number", row -> {
            long count = value.applyAsLong(row);
            return (count == 0
                            ? td("0").withClass("number zero")
                            : td(Parts.link(Shown.count((double) count), behind.apply(row)))
                                    .withClass("number"))
                    .attr("data-value", count);
        }));
        return this;
    }

    DomContent html(String label) {
        if (rows.isEmpty()) {
            return Parts.note("None in this selection.");
        }
        var heads = each(
                columns,
                column -> th(button(column.title).withType("button"))
                        .withClass(column.classes)
                        .attr("scope", "col"));
        var body = each(rows, row -> tr(each(columns, column -> column.cell.apply(row))));
        return Parts.box("scroll", table(thead(tr(heads)), tbody(body)))
                .attr("tabindex", 0)
                .attr("role", "region")
                .attr("aria-label", label);
    }
}
