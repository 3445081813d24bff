package orchestrator.demo.github;

import static j2html.TagCreator.button;
import static j2html.TagCreator.form;
import static j2html.TagCreator.input;
import static j2html.TagCreator.label;
import static j2html.TagCreator.p;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import j2html.tags.DomContent;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import orchestrator.text.Digest;
import orchestrator.text.Json;
import orchestrator.text.Text;
import org.jspecify.annotations.Nullable;

/** The Apps of the local GitHub: the pages on which a person makes and installs one, and the routes that take no token. */
public final class LocalApps {
    private static final Pattern NEW = Pattern.compile("(?:/organizations/([^/]+))?/settings/apps/(new|create)");
    private static final Pattern INSTALL = Pattern.compile("/apps/([^/]+)/installations/new");
    private static final Pattern CONVERSION = Pattern.compile("/app-manifests/(\\w+)/conversions");
    private static final Pattern AS_APP =
            Pattern.compile("/app|/app/installations/\\d+/access_tokens|/repos/([^/]+/[^/]+)/installation");

    /** Every other account is a person's. The one at the browser is the maintainer. */
    public final Set<String> organizations = ConcurrentHashMap.newKeySet();

    public final List<LocalApp> all = new CopyOnWriteArrayList<>();

    private final Map<String, LocalApp> codes = new ConcurrentHashMap<>();
    private final LocalGitHub github;
    private final Clock clock;

    LocalApps(LocalGitHub github, Clock clock) {
        this.github = github;
        this.clock = clock;
    }

    /** The first App takes over the daemon's usual account, under the App's login. */
    public synchronized LocalApp create(String slug, String owner, Map<String, String> permissions) {
        var app = new LocalApp(slug, owner, all.isEmpty() ? LocalRepository.BOT : slug + "[bot]", permissions);
        github.renamedAccounts.put(app.account, slug + "[bot]");
        all.add(app);
        return app;
    }

    /** The App whose token this is, while it lasts. */
    Optional<LocalApp> behind(String token) {
        return all.stream()
                .filter(app -> !app.suspended
                        && app.tokens.getOrDefault(token, Instant.MIN).isAfter(clock.instant()))
                .findFirst();
    }

    /** Empty for a request that needs a token. */
    Optional<Response> answer(Exchange request, String secret) {
        var path = request.path();
        var creation = NEW.matcher(path);
        var install = INSTALL.matcher(path);
        var conversion = CONVERSION.matcher(path);
        var asApp = AS_APP.matcher(path);
        if (creation.matches() && request.write()) {
            return Optional.of(register(request, creation));
        }
        if (install.matches()) {
            return Optional.of(install(request, find(app -> app.slug.equals(install.group(1)), 404)));
        }
        if (conversion.matches() && request.write()) {
            var app = Optional.ofNullable(codes.remove(conversion.group(1))).orElseThrow(HttpRefusal::notFound);
            return json(201, described(app).put("pem", app.pem()));
        }
        if (asApp.matches()) {
            return asApp(find(app -> app.signed(secret), 401), request, asApp.group(1));
        }
        return path.startsWith("/users/") && (secret.isEmpty() || behind(secret).isPresent())
                ? json(200, user(path.substring("/users/".length())))
                : Optional.empty();
    }

    private Optional<Response> asApp(LocalApp app, Exchange request, @Nullable String repository) {
        if (repository != null) {
            if (!app.installedOn.contains(repository)) {
                throw HttpRefusal.notFound();
            }
            return json(200, Json.object().put("id", app.id + 1).set("permissions", Json.tree(app.permissions)));
        }
        if (!request.write()) {
            return json(200, described(app));
        }
        if (app.suspended) {
            throw new HttpRefusal(403, "This installation has been suspended");
        }
        var token = "ghs_" + Digest.random(36);
        var ends = clock.instant().plus(Duration.ofHours(1)).truncatedTo(ChronoUnit.SECONDS);
        app.tokens.put(token, ends);
        return json(201, Json.object().put("token", token).put("expires_at", ends.toString()));
    }

    /** The manifest is first shown, and the App is made only when the person agrees. */
    private Response register(Exchange request, Matcher path) {
        var owner = requireNonNullElse(path.group(1), LocalRepository.MAINTAINER);
        if (path.group(1) != null && !organizations.contains(owner)) {
            throw HttpRefusal.notFound();
        }
        var written = Exchange.fields(request.body()).getOrDefault("manifest", "");
        var manifest = Json.parse(written);
        var name = Json.text(manifest, "name");
        HttpRefusal.unless(
                manifest.has("url")
                        && manifest.has("redirect_url")
                        && name.length() <= 34
                        && (!manifest.has("hook_attributes")
                                || manifest.path("hook_attributes").has("url")),
                "Invalid GitHub App configuration");
        var state = "state=" + request.query().getOrDefault("state", "");
        if (path.group(2).equals("new")) {
            return page(form(
                            input().withType("hidden").withName("manifest").withValue(written),
                            button("Create GitHub App for " + owner))
                    .withMethod("post")
                    .withAction("create?" + state));
        }
        var permissions = manifest.path("default_permissions")
                .propertyStream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, level -> level.getValue().asText()));
        var code = Digest.random(40);
        codes.put(code, create(Text.lower(name), owner, permissions));
        return new Response(
                302, Map.of("Location", Json.text(manifest, "redirect_url") + "?code=" + code + "&" + state), "");
    }

    private static Response install(Exchange request, LocalApp app) {
        if (!request.write()) {
            return page(form(label("Repository").with(input().withName("repository")), button("Install"))
                    .withMethod("post"));
        }
        app.installedOn.add(app.owner + "/" + Exchange.fields(request.body()).get("repository"));
        return page(p("Installed"));
    }

    private ObjectNode described(LocalApp app) {
        return Json.object()
                .put("id", app.id)
                .put("slug", app.slug)
                .put("html_url", github.url() + "/apps/" + app.slug)
                .set("owner", user(app.owner));
    }

    private JsonNode user(String login) {
        var account = all.stream()
                .filter(app -> login.equals(app.slug + "[bot]"))
                .map(app -> app.account)
                .findFirst();
        var user = (ObjectNode) Payloads.user(account.orElse(login), github.renamedAccounts);
        return organizations.contains(login) ? user.put("type", "Organization") : user;
    }

    private LocalApp find(Predicate<LocalApp> wanted, int otherwise) {
        return all.stream().filter(wanted).findFirst().orElseThrow(() -> new HttpRefusal(otherwise, "No such App"));
    }

    private static Optional<Response> json(int status, JsonNode json) {
        return Optional.of(new Response(status, Map.of("Content-Type", "application/json"), json.toString()));
    }

    private static Response page(DomContent content) {
        return new Response(200, Map.of("Content-Type", "text/html"), content.render());
    }
}
