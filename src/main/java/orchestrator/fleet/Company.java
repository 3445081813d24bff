package orchestrator.fleet;

import java.time.Clock;
import java.util.function.Supplier;
import orchestrator.agent.UsageLimits;
import orchestrator.analytics.DailySpend;
import orchestrator.analytics.Overview;
import orchestrator.config.Configuration;
import orchestrator.config.LogPaths;
import orchestrator.config.Setting;
import orchestrator.config.Target;
import orchestrator.engine.Peers;
import orchestrator.github.GitHubRepository;
import orchestrator.github.OtherHosts;
import orchestrator.process.Permit;

/** What a daemon shares with other hosts. */
public interface Company {
    /** A host that is alone shares nothing, and loads nothing that would. */
    static Company of(Configuration configuration, Clock clock) {
        return isFleet(configuration) ? new Fleet(configuration, clock) : new Alone(configuration, clock);
    }

    /** For those who only look. It gives a new overview at each call, and tells of a database that is down in a warning. */
    static Supplier<Overview> observer(Configuration configuration, Clock clock) {
        return isFleet(configuration)
                ? new FleetReader(configuration, clock, new Database(configuration))
                : new Alone(configuration, clock)::overview;
    }

    static boolean isFleet(Configuration configuration) {
        return LogPaths.unlessOff(configuration.settings().get(Setting.CLUSTER_DB_URL))
                .isPresent();
    }

    DailySpend spend();

    Overview overview();

    default Permit permit() {
        return Permit.ALWAYS;
    }

    default OtherHosts writes() {
        return OtherHosts.NONE;
    }

    default UsageLimits limits(UsageLimits local) {
        return local;
    }

    default Peers peers(Target target, GitHubRepository github) {
        return Peers.NONE;
    }

    /** After the daemon has stopped. */
    default void leave() {}

    record Alone(Configuration configuration, Clock clock) implements Company {
        @Override
        public DailySpend spend() {
            return new DailySpend(configuration, clock);
        }

        @Override
        public Overview overview() {
            return Overview.read(configuration, clock.instant());
        }
    }
}
