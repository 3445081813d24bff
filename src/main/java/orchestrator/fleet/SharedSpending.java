package orchestrator.fleet;

import java.time.LocalDate;
import java.util.List;
import orchestrator.analytics.DailySpend;
import orchestrator.text.Json;
import org.jdbi.v3.core.Handle;

/** Each host's own file stays the record of what it spent. The database has copies, so emptying it loses no dollar. */
record SharedSpending(Database database, String host) implements DailySpend.Others {
    @Override
    public List<DailySpend.Today> exchange(LocalDate day, DailySpend.Today own) {
        return database.call(handle -> {
            handle.execute("""
                    INSERT INTO fleet_spending VALUES (?, ?::date, ?)
                    ON CONFLICT (host, day) DO UPDATE SET spent = excluded.spent""", host, day.toString(), Json.tree(own).toString());
            return besides(handle, host, day);
        });
    }

    static List<DailySpend.Today> besides(Handle handle, String host, LocalDate day) {
        return handle
                .select("SELECT spent FROM fleet_spending WHERE host <> ? AND day = ?::date", host, day.toString())
                .mapTo(String.class)
                .list()
                .stream()
                .flatMap(json -> Json.read(Json.parse(json), DailySpend.Today.class).stream())
                .toList();
    }
}
