package orchestrator.upgrade;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import orchestrator.demo.github.Exchange;
import orchestrator.demo.github.SavedIssues;
import orchestrator.event.Event;
import orchestrator.process.Threads;
import orchestrator.text.Disk;
import orchestrator.text.Json;
import orchestrator.world.AgentRun;
import orchestrator.world.World;

/** Saves a world just before and just after each write of a journey, for later releases to carry on from. */
public final class Recording {
    private static final Duration PAUSE = Duration.ofMillis(20);

    private final World world;
    private final Map<String, String> usualSettings;
    private final Map<AgentRun, PaidRun> runs = new LinkedHashMap<>();
    private final List<SavedState> states = new ArrayList<>();

    private Recording(World world) {
        this.world = world;
        usualSettings = Map.copyOf(world.env);
        world.github.faults = request -> {
            save("before", request);
            return Optional.empty();
        };
        world.github.listener = world.github.listener.andThen(served -> save("after", served.request()));
    }

    /** Plays the journey, and saves it when -Drecord names a folder. */
    public static void ifAsked(World world, String name, Consumer<World> journey) {
        var folder = System.getProperty("record");
        if (folder == null) {
            journey.accept(world);
            return;
        }
        var recording = new Recording(world);
        journey.accept(world);
        Disk.unchecked(() -> {
            var file = Files.createDirectories(Path.of(folder)).resolve(name.replace(' ', '-') + SavedState.SUFFIX);
            SavedState.write(file, recording.states);
            return file;
        });
    }

    private synchronized void save(String when, Exchange request) {
        if (!request.write()) {
            return;
        }
        // Another issue's pass may be at work, so the world is read until it holds still with no agent running.
        var earlier = Optional.<SavedState>empty();
        var state = look(when + " " + request);
        while (state.isEmpty() || earlier.filter(state.get()::sameAs).isEmpty()) {
            Threads.sleep(PAUSE);
            earlier = state;
            state = look(when + " " + request);
        }
        if (states.isEmpty() || !states.get(states.size() - 1).sameAs(state.get())) {
            states.add(state.get());
        }
    }

    private Optional<SavedState> look(String moment) {
        if (world.emitted(Event.AgentSpawn.class).size()
                > world.emitted(Event.AgentExit.class).size()) {
            return Optional.empty();
        }
        world.runs.forEach(run -> runs.computeIfAbsent(run, finished -> PaidRun.of(world, finished)));
        var finished = Json.object();
        runs.values().forEach(run -> finished.set(Integer.toString(finished.size() + 1), Json.tree(run)));
        var settings = Json.object();
        world.env.entrySet().stream()
                .filter(setting -> !setting.getValue().equals(usualSettings.get(setting.getKey())))
                .forEach(setting -> settings.put(setting.getKey(), setting.getValue()));
        synchronized (world.repo) {
            try {
                return Optional.of(new SavedState(
                        moment,
                        world.clock.instant().toString(),
                        settings,
                        finished,
                        SavedIssues.of(world.repo),
                        new SavedFiles(world).save()));
            } catch (IOException | UncheckedIOException changedMeanwhile) {
                return Optional.empty();
            }
        }
    }
}
