package orchestrator.fleet;

import java.util.Comparator;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import orchestrator.agent.UsageLimit;
import orchestrator.agent.UsageLimits;
import orchestrator.config.Backend;
import orchestrator.config.Configuration;
import orchestrator.config.Setting;
import orchestrator.text.Json;
import orchestrator.text.Text;
import org.jdbi.v3.core.Handle;

/** A usage limit is the account's, so hosts that share one wait together. Being signed out stays one host's trouble. */
record SharedLimits(Database database, String account, UsageLimits local) implements UsageLimits {
    @Override
    public Optional<UsageLimit> of(Backend cli) {
        try {
            return database.call(handle -> known(handle, cli));
        } catch (Paused e) {
            return local.of(cli);
        }
    }

    @Override
    public void update(Backend cli, UnaryOperator<Optional<UsageLimit>> change) {
        try {
            var next = database.inTurn("limit " + account, handle -> {
                var changed = change.apply(known(handle, cli));
                if (changed.filter(UsageLimit::signedOut).isEmpty()) {
                    handle.execute(
                            "DELETE FROM fleet_usage_limits WHERE account = ? AND cli = ?", account, cli.toString());
                    changed.ifPresent(limit -> handle.execute(
                            "INSERT INTO fleet_usage_limits VALUES (?, ?, ?)",
                            account,
                            cli.toString(),
                            Json.tree(limit).toString()));
                }
                return changed;
            });
            local.update(cli, earlier -> next.filter(UsageLimit::signedOut));
        } catch (Paused e) {
            local.update(cli, change);
        }
    }

    static String account(Configuration configuration) {
        return Text.lower(configuration.settings().get(Setting.CLUSTER_AGENT_ACCOUNT));
    }

    static Stream<UsageLimit> of(Handle handle, String account) {
        return handle
                .select("SELECT met FROM fleet_usage_limits WHERE account = ? ORDER BY cli", account)
                .mapTo(String.class)
                .list()
                .stream()
                .flatMap(json -> Json.read(Json.parse(json), UsageLimit.class).stream());
    }

    /** Of this host's and the account's, the one that lasts longer. */
    private Optional<UsageLimit> known(Handle handle, Backend cli) {
        var shared = of(handle, account).filter(limit -> limit.cli() == cli);
        return Stream.concat(local.of(cli).stream(), shared).max(Comparator.comparing(UsageLimit::until));
    }
}
