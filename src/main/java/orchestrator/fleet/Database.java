package orchestrator.fleet;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import orchestrator.analytics.postgres.Libpq;
import orchestrator.config.Configuration;
import orchestrator.config.Setting;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.postgresql.ds.PGSimpleDataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The PostgreSQL that the hosts share. Every call has a deadline, and a failure is thrown as {@link Paused}. */
final class Database implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Database.class);
    private static final int CONNECTIONS = 5;
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final Map<String, String> DEADLINES = Map.of("connectTimeout", "5", "socketTimeout", "10");

    /** A host that freezes inside a transaction must not keep its locks from the others. */
    private static final String SESSION =
            "SET idle_in_transaction_session_timeout = '3s'; SET statement_timeout = '8s';"
                    + " SET default_transaction_isolation = 'read committed'";

    private final Libpq address;
    private final HikariDataSource pool;
    private final Jdbi jdbi;

    /** Throws BadSettings when the address cannot be read. */
    Database(Configuration configuration) {
        address = address(configuration);
        loadDriver();
        var options = new HikariConfig();
        options.setDataSource(new PGSimpleDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                return address.connect(DEADLINES);
            }
        });
        options.setPoolName("fleet");
        options.setMaximumPoolSize(CONNECTIONS);
        options.setMinimumIdle(0);
        options.setConnectionTimeout(PATIENCE.toMillis());
        options.setValidationTimeout(PATIENCE.toMillis() / 2);
        options.setInitializationFailTimeout(-1);
        options.setConnectionInitSql(SESSION);
        pool = new HikariDataSource(options);
        jdbi = Jdbi.create(pool);
    }

    /** On a busy machine the first connection takes longer than the pool waits, which would look like an outage. */
    private void loadDriver() {
        try {
            address.connect(DEADLINES).close();
        } catch (SQLException e) {
            LOG.debug("The database does not answer yet");
        }
    }

    private static Libpq address(Configuration configuration) {
        var setting = Setting.CLUSTER_DB_URL;
        var address = new Libpq(
                configuration.settings().get(setting), configuration.host().environment(), setting.name());
        // A short one may be a word that issues and code use. Messages from here are cleared of it whatever its length.
        address.passwords().stream()
                .filter(password ->
                        !List.of("postgres", "password", "orchestrator").contains(password))
                .forEach(password -> configuration.secrets().note("the password in " + setting.name(), password));
        return address;
    }

    /** The work must be safe to repeat: it is tried once more if its connection was dropped. */
    <T> T call(Function<Handle, T> work) {
        for (boolean again = false; ; again = true) {
            try {
                return jdbi.withHandle(work::apply);
            } catch (JdbiException e) {
                if (again || !dropped(e)) {
                    throw paused(e);
                }
                pool.getHikariPoolMXBean().softEvictConnections();
            }
        }
    }

    /** The same in a transaction that no other with this name runs beside. */
    <T> T inTurn(String name, Function<Handle, T> work) {
        return call(handle -> handle.inTransaction(transaction -> {
            transaction.execute("SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", "fleet " + name);
            return work.apply(transaction);
        }));
    }

    @Override
    public void close() {
        pool.close();
    }

    @Override
    public String toString() {
        return address.toString();
    }

    private static Stream<SQLException> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(SQLException.class::isInstance)
                .map(SQLException.class::cast);
    }

    private static boolean dropped(JdbiException failure) {
        return causes(failure)
                .findFirst()
                .filter(cause -> !(cause instanceof SQLTransientConnectionException))
                .filter(cause -> String.valueOf(cause.getSQLState()).matches("08...|57P0.|25P03"))
                .isPresent();
    }

    private Paused paused(JdbiException failure) {
        var cause = causes(failure).reduce((outer, inner) -> inner).orElseThrow(() -> failure);
        var why = address.redact(
                String.valueOf(cause.getMessage()).lines().findFirst().orElse(""));
        LOG.debug("The database failed: {}", why);
        return new Paused("the database at %s cannot be used (%s)".formatted(address, why));
    }
}
