package orchestrator.analytics;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import orchestrator.config.Configuration;
import orchestrator.config.Setting;
import orchestrator.event.Cost;
import orchestrator.process.Unavailable;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What this host's runs have cost today. One file a day, shared by its daemons and kept over restarts. */
public final class DailySpend {
    private static final Logger LOG = LoggerFactory.getLogger(DailySpend.class);
    private static final String GUESS = "guess";

    /** Today's known cost, the part of it that is a guess, and how many runs' cost is unknown. */
    public record Today(double usd, double guessedUsd, long unknownRuns) {
        Today plus(Today other) {
            return new Today(usd + other.usd, guessedUsd + other.guessedUsd, unknownRuns + other.unknownRuns);
        }
    }

    /** The other hosts whose runs count toward the same cap. */
    public interface Others {
        /** Tells them what this host has spent, and gives what each of them has. */
        List<Today> exchange(LocalDate day, Today own);
    }

    private final Configuration configuration;
    private final Clock clock;
    private final Others others;

    public DailySpend(Configuration configuration, Clock clock) {
        this(configuration, clock, (day, own) -> List.of());
    }

    public DailySpend(Configuration configuration, Clock clock, Others others) {
        this.others = others;
        this.configuration = configuration;
        this.clock = clock;
    }

    /** Of all hosts together. */
    public Today today() {
        var own = own();
        return others.exchange(LocalDate.now(clock), own).stream().reduce(own, Today::plus);
    }

    private Today own() {
        var costs = Disk.read(file()).orElse("").lines().map(Json::parse).toList();
        double guessed =
                costs.stream().mapToDouble(cost -> cost.path(GUESS).asDouble()).sum();
        return new Today(
                costs.stream().mapToDouble(JsonNode::asDouble).sum() + guessed,
                guessed,
                costs.stream().filter(JsonNode::isNull).count());
    }

    /** The start of the next day, while the daily cap holds new runs. */
    public Optional<Instant> heldUntil() {
        return configuration
                .settings()
                .get(Setting.MAX_COST_PER_DAY_USD)
                .filter(cap -> Dollars.reach(today().usd, cap.doubleValue()))
                .map(cap -> LocalDate.now(clock)
                        .plusDays(1)
                        .atStartOfDay(clock.getZone())
                        .toInstant());
    }

    public void add(Cost cost) {
        if (cost.source() == Cost.Source.NO_USAGE) {
            return;
        }
        var file = file();
        try {
            var folder = Files.createDirectories(requireNonNull(file.getParent()));
            var line = cost.source() == Cost.Source.GUESSED ? Json.object().put(GUESS, cost.usd()) : cost.usd();
            Files.writeString(file, line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            Disk.list(folder).stream().filter(day -> day.compareTo(file) < 0).forEach(Disk::delete);
            others.exchange(LocalDate.now(clock), own());
        } catch (Unavailable e) {
            LOG.debug("The other hosts will hear of this cost later: {}", e.getMessage());
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("Today's spending cannot be recorded in {}: {}", file, e.toString());
        }
    }

    private Path file() {
        return configuration
                .stateDir()
                .resolve("spend")
                .resolve(LocalDate.now(clock).toString());
    }
}
