package orchestrator;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** Top to bottom. A package may use only those in later rows. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("cli"),
            List.of("demo"),
            List.of("daemon", "dashboard"),
            List.of("stage"),
            List.of("workflow"),
            List.of("state", "analytics"),
            List.of("agent"),
            List.of("sandbox"),
            List.of("github", "git"),
            List.of("process", "config", "event"),
            List.of("text"));

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("orchestrator");

    @Test
    void eachPackageUsesOnlyThoseBelowIt() {
        var atOrAbove = new ArrayList<String>();
        for (var layer : LAYERS) {
            atOrAbove.addAll(layer);
            for (var name : layer) {
                var forbidden = atOrAbove.stream()
                        .filter(other -> !other.equals(name))
                        .map(other -> "orchestrator." + other + "..")
                        .toArray(String[]::new);
                noClasses()
                        .that()
                        .resideInAPackage("orchestrator." + name + "..")
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(forbidden)
                        .allowEmptyShould(true)
                        .check(CLASSES);
            }
        }
        assertThat(CLASSES.stream().map(type -> type.getPackageName().replaceFirst("orchestrator\\.(\\w+).*", "$1")))
                .isSubsetOf(atOrAbove);
    }

    @Test
    void stagePackagesDoNotCallEachOther() {
        slices().matching("orchestrator.stage.(*)..")
                .should()
                .notDependOnEachOther()
                .check(CLASSES);
    }

    @Test
    void noStageWritesPushesOrSpawnsByItself() {
        var outward = Pattern.compile(
                "GitHubRepository\\.(create|rename|link|close|add|remove|comment\\b|edit|open(?!Issues)|describe).*|Remote\\.push|Agents\\.run|Sandbox\\.run|Pass\\.commitTo|.*\\.perform");
        var calls = CLASSES.stream()
                .filter(type -> type.getPackageName().startsWith("orchestrator.stage"))
                .flatMap(type -> type.getCodeUnitAccessesFromSelf().stream())
                .map(call -> call.getTargetOwner().getSimpleName() + "." + call.getName());
        assertThat(calls).isNotEmpty().noneMatch(outward.asMatchPredicate());
    }
}
