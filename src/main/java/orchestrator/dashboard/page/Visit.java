package orchestrator.dashboard.page;

import static j2html.TagCreator.a;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import j2html.TagCreator;
import j2html.tags.DomContent;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import orchestrator.config.Setting;
import orchestrator.dashboard.data.Facet;
import orchestrator.dashboard.data.IssueList;
import orchestrator.dashboard.data.Sources;
import orchestrator.event.IssueKey;

/** One request for a page, from a viewer in some time zone. */
public record Visit(Sources sources, PageAddress address, ZoneId zone) {
    private static final Pattern ZONE_COOKIE = Pattern.compile("(?:^|; *)orchestrator-tz=([\\w/+-]+)");
    private static final DateTimeFormatter DAY = DateTimeFormatter.ofPattern("d MMM", Locale.US);
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("d MMM HH:mm", Locale.US);
    private static final DateTimeFormatter FULL = DateTimeFormatter.ofPattern("d MMM uuuu HH:mm:ss", Locale.US);

    /** The zone is the one in the address, or else the browser's, which our script leaves in a cookie. */
    public static Visit of(Sources sources, HttpExchange exchange) {
        var address = PageAddress.of(exchange.getRequestURI());
        var browsers = ZONE_COOKIE
                .matcher(requireNonNullElse(exchange.getRequestHeaders().getFirst("Cookie"), ""))
                .results()
                .map(cookie -> cookie.group(1))
                .filter(ZoneId.getAvailableZoneIds()::contains)
                .findFirst()
                .map(ZoneId::of);
        var visit = new Visit(sources, address, browsers.orElse(ZoneId.of("UTC")));
        return visit.filters().mistakes().containsKey("tz")
                ? visit
                : new Visit(sources, address, Filters.zone(address).orElse(visit.zone));
    }

    Instant now() {
        return sources.clock().instant();
    }

    Filters filters() {
        return new Filters(this);
    }

    Visit at(PageAddress other) {
        return new Visit(sources, other, zone);
    }

    /** Another page, with the same filters. */
    PageAddress page(String path) {
        var carried = new LinkedHashMap<>(address.parameters());
        carried.keySet().retainAll(Filters.CARRIED);
        return new PageAddress(path, carried);
    }

    /** A page about one issue. It is named apart from the filters, which only pass through. */
    PageAddress page(String path, IssueKey issue) {
        return page(path).with("name", issue);
    }

    /** The issue that this page is about. */
    Optional<IssueKey> issue() {
        return IssueKey.parse(address.text("name"))
                .filter(issue -> !issue.repo().isEmpty());
    }

    /** The list of the issues behind a figure. */
    PageAddress issues(IssueList.Figure figure) {
        return page("/issues").with("with", figure.parameter());
    }

    /** The same for the part of it that has one value. */
    PageAddress issues(IssueList.Figure figure, Facet facet, String value) {
        return issues(figure).with(facet.parameter(), Facet.named(value));
    }

    DomContent time(long second) {
        return time(second, TIME);
    }

    DomContent timeOfDay(Instant instant) {
        return time(instant.getEpochSecond(), DateTimeFormatter.ofPattern("HH:mm:ss", Locale.US));
    }

    private DomContent time(long second, DateTimeFormatter format) {
        var time = Instant.ofEpochSecond(second).atZone(zone);
        return TagCreator.time(format.format(time))
                .attr("datetime", time.toInstant())
                .withTitle(FULL.format(time) + " " + zone);
    }

    String since(Instant then) {
        return Shown.duration((double) Math.max(0, Duration.between(then, now()).toSeconds()));
    }

    static String day(LocalDate day) {
        return DAY.format(day);
    }

    DomContent issueLink(String repo, int number) {
        return a(span(repo).withClass("repo"), text("#" + number))
                .withClass("issue")
                .withTitle(repo)
                .withHref(page("/issue", new IssueKey(repo, number)).toString());
    }

    /** A link to an issue or a pull request, unless a record gave a name that is no repository's. */
    DomContent gitHubLink(String label, String repo, String kind, int number) {
        var server = sources.configuration().settings().get(Setting.GITHUB_SERVER_URL);
        return repo.matches("\\w[\\w.-]*/[\\w.-]+")
                ? a(label).withClass("outward").withHref(server + "/" + repo + "/" + kind + "/" + number)
                : text("");
    }
}
