package orchestrator.dashboard.sample;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Stream;
import orchestrator.analytics.EventFiles;
import orchestrator.analytics.LogFile;
import orchestrator.analytics.Prices;
import orchestrator.config.Host;
import orchestrator.event.Events;
import orchestrator.event.RepoSkillCatalog;
import orchestrator.text.CanonicalJson;

/** Made-up issues, written through the daemon's own record formats. Every record says that it is a sample. */
public final class SampleHistory {
    private static final int DAYS = 30;
    private static final int ISSUES = 150;

    private SampleHistory() {}

    /** Adds a month that ends now to the analytics file, and to the trajectory file if there is one. */
    public static void write(Host host, Instant now) {
        write(host, now, DAYS, ISSUES);
    }

    public static void write(Host host, Instant now, int days, int issues) {
        var lines = new HashMap<LogFile, StringJoiner>();
        var files = new EventFiles(host, (file, record) -> {
            if (file.use() != LogFile.Use.AUDIT) {
                lines.computeIfAbsent(file, any -> new StringJoiner("\n"))
                        .add(CanonicalJson.spaced(record.put("sample", true)));
            }
        });
        Runnable flush = () -> {
            lines.forEach((file, text) -> file.append(text.toString()));
            lines.clear();
        };
        var random = new Random(2026);
        var prices = new Prices(host, new ArrayList<>());
        var starts = Stream.generate(() -> start(now, days, random))
                .limit(issues)
                .sorted()
                .toList();
        for (int i = 0; i < issues; i++) {
            new SampleIssue(files, prices, random, 100 + i, starts.get(i), now).live();
            flush.run();
        }
        for (var repo : SampleIssue.REPOSITORIES) {
            var skills = SampleWork.SKILLS.stream().map(name -> ".claude/skills/" + name + "/SKILL.md");
            files.write(now, new Events.Origin(repo, 0, null), RepoSkillCatalog.of("main", "origin", skills));
        }
        flush.run();
    }

    /** People open most issues by day, and on weekdays. */
    private static Instant start(Instant now, int days, Random random) {
        while (true) {
            var time = now.minusSeconds(random.nextLong(Duration.ofDays(days).toSeconds()))
                    .atZone(ZoneOffset.UTC);
            double odds = (time.getDayOfWeek().getValue() <= 5 ? 1 : 0.3)
                    * (time.getHour() >= 8 && time.getHour() < 19 ? 1 : 0.12);
            if (random.nextDouble() < odds) {
                return time.toInstant();
            }
        }
    }
}
