package io.millrace;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.conditions.ArchConditions.be;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.Test;

class LayeringTest {
    /** From the top down. The API types and their support lie below them all. */
    private static final List<String> LAYERS = List.of(
            "runtime",
            "spi",
            "guard",
            "group",
            "kafka",
            "api",
            "trigger",
            "dsl",
            "operator",
            "task",
            "plan",
            "node",
            "checkpoint",
            "state",
            "metrics",
            "trace",
            "time");

    /** The API classes that must call the engine, with their nested classes. */
    private static final Set<String> ENTRY_CLASSES = Set.of(
            "KafkaStreams", "StreamsBuilder", "Topology", "Stores", "BuiltInDslStoreSuppliers", "QueryableStoreTypes");

    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.millrace", "org.apache.kafka.streams");

    @Test
    void aLayerUsesOnlyThoseBelowIt() {
        for (int layer = 1; layer < LAYERS.size(); layer++) {
            noClasses()
                    .that()
                    .resideInAPackage(packageOf(LAYERS.get(layer)))
                    .should()
                    .dependOnClassesThat(inLayers(LAYERS.subList(0, layer)))
                    .check(MAIN);
        }
    }

    @Test
    void onlyEntryClassesCallTheEngine() {
        DescribedPredicate<JavaClass> entry = describe(
                "entry classes", type -> ENTRY_CLASSES.contains(type.getName().replaceAll(".*\\.|\\$.*", "")));
        noClasses()
                .that(resideInAnyPackage(
                                "org.apache.kafka.streams..",
                                "io.millrace.support..",
                                "io.millrace.config..",
                                "io.millrace.compat..")
                        .and(not(entry)))
                .should()
                .dependOnClassesThat(inLayers(LAYERS))
                .check(MAIN);
    }

    @Test
    void everyEnginePackageHasItsPlace() {
        classes()
                .that()
                .resideInAPackage("io.millrace.*..")
                .should(be(inLayers(LAYERS)
                        .or(resideInAnyPackage(
                                "io.millrace.support..", "io.millrace.config..", "io.millrace.compat.."))))
                .check(MAIN);
    }

    @Test
    void onlyTheKafkaLayerCallsTheClients() {
        noClasses()
                .that()
                .resideOutsideOfPackage(packageOf("kafka"))
                .should()
                .callMethodWhere(describe(
                        "a client is called",
                        call -> belongToAnyOf(Consumer.class, Producer.class, Admin.class)
                                        .test(call.getTargetOwner())
                                && !call.getName().equals("create")))
                .check(MAIN);
    }

    private static DescribedPredicate<JavaClass> inLayers(List<String> layers) {
        return resideInAnyPackage(layers.stream().map(LayeringTest::packageOf).toArray(String[]::new));
    }

    private static String packageOf(String layer) {
        return "io.millrace." + layer + "..";
    }
}
