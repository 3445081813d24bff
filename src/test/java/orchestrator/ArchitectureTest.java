package orchestrator;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.methods;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayList;
import java.util.List;
import orchestrator.engine.Effect;
import orchestrator.engine.Pass;
import orchestrator.engine.Project;
import orchestrator.git.Clone;
import orchestrator.git.Worktree;
import orchestrator.github.GitHubRepository;
import orchestrator.state.Key;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** Top to bottom. A package may use only those in later rows. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("cli"),
            List.of("demo"),
            List.of("daemon", "dashboard"),
            List.of("metrics"),
            List.of("fleet"),
            List.of("workflow"),
            List.of("legacy"),
            List.of("stage"),
            List.of("standing"),
            List.of("delivery", "discussion"),
            List.of("sizegate"),
            List.of("review", "split"),
            List.of("publish"),
            List.of("run"),
            List.of("conversation", "reply"),
            List.of("engine"),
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
    void noKeyLeavesTheCodecThatOwnsIt() {
        fields().that().haveRawType(Key.class).should().bePrivate().check(CLASSES);
        methods()
                .that()
                .haveRawReturnType(Key.class)
                .and()
                .areNotDeclaredIn(Key.class)
                .should()
                .bePrivate()
                .check(CLASSES);
        noClasses()
                .that()
                .resideInAnyPackage("orchestrator.stage..", "orchestrator.workflow..")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Key.class)
                .check(CLASSES);
    }

    @Test
    void onlyEffectsAmongTheStagesHaveTheTypesThatWrite() {
        noClasses()
                .that()
                .resideInAnyPackage("orchestrator.stage..", "orchestrator.legacy..")
                .and()
                .areNotAssignableTo(Effect.class)
                .should()
                .dependOnClassesThat(JavaClass.Predicates.equivalentTo(Pass.class)
                        .or(JavaClass.Predicates.type(Project.class))
                        .or(JavaClass.Predicates.type(GitHubRepository.class))
                        .or(JavaClass.Predicates.type(Clone.class))
                        .or(JavaClass.Predicates.type(Worktree.class)))
                .check(CLASSES);
    }

    @Test
    void everyEffectIsRegisteredUnderAStoredName() {
        var registered = CLASSES.get("orchestrator.workflow.AllFeatures").getReferencedClassObjects().stream()
                .map(reference -> reference.getValue().getName())
                .toList();

        assertThat(CLASSES.get(Effect.class).getAllSubclasses())
                .filteredOn(type -> !type.isInterface())
                .map(JavaClass::getName)
                .isNotEmpty()
                .isSubsetOf(registered);
    }
}
