package io.millrace.check;

import static io.millrace.check.Samples.APACHE;
import static io.millrace.check.Samples.CLIENTS;
import static io.millrace.check.Samples.OLD_APACHE;
import static io.millrace.check.Samples.OLD_CLIENTS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.streams.KafkaStreams;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JarCheckTest {
    private static final String TASK_IS_MISSING = "org.apache.kafka.streams.processor.internals.StreamTask is missing";

    @TempDir
    static Path shared;

    @TempDir
    Path directory;

    private static Path shop;
    private static Path spy;

    @BeforeAll
    static void compile() throws IOException {
        shop = Samples.compile(shared.resolve("shop.jar"), List.of(APACHE, CLIENTS), Samples.PLAIN);
        spy = Samples.compile(shared.resolve("spy.jar"), List.of(APACHE, CLIENTS), Samples.INTRUSIVE);
    }

    @Test
    void anApplicationOnThePublicApiPassesWithSpringAndTheOldestClients() {
        Outcome.of(shop, APACHE, CLIENTS, Samples.SPRING_KAFKA)
                .says(0, "Everything links", APACHE + " holds Apache Kafka Streams", "No blockers.");
    }

    @Test
    void aPartitionerOfTheOldKindLinks() throws IOException {
        Path old = Samples.compile(directory.resolve("old.jar"), List.of(Samples.OLD_APACHE, CLIENTS), """
                import org.apache.kafka.streams.processor.StreamPartitioner;

                public class First implements StreamPartitioner<String, String> {
                    StreamPartitioner<String, String> last = (topic, key, value, count) -> count - 1;

                    public Integer partition(String topic, String key, String value, int count) {
                        return 0;
                    }
                }
                """);
        Outcome.of(old, CLIENTS).says(0, "Everything links");
    }

    @Test
    void aFatJarNamesTheLibraryThatWouldNotLink() throws IOException {
        Outcome.of(Samples.fatJar(shop, spy, APACHE, CLIENTS, Samples.SPRING_KAFKA))
                .says(1, "fat.jar!/BOOT-INF/lib/spy.jar would not link", TASK_IS_MISSING, "for tools.Spy", "1 blocker.")
                .says(1, "fat.jar!/BOOT-INF/lib/kafka-streams-4.4.0.jar holds Apache")
                .omits("Everything links", "spring-kafka");
    }

    @Test
    void aShadedJarIsToldApartFromTheLibrariesInIt() throws IOException {
        Path shaded = Files.copy(APACHE, directory.resolve("all.jar"));
        Samples.run("jar", "uf", shaded.toString(), "-C", spy + ".classes", ".");
        Outcome.of(shaded, CLIENTS).says(1, "all.jar holds Apache", "all.jar would not link", TASK_IS_MISSING);
    }

    @Test
    void directoriesOfClassesAndOfJarsAreRead() throws IOException {
        Files.copy(spy, directory.resolve("spy.jar"));
        Files.writeString(directory.resolve("._spy.jar"), "attributes");
        Outcome.of(shop + ".classes", directory)
                .says(1, directory.resolve("spy.jar") + " would not link", "kafka-clients is not among the files");
    }

    @Test
    void oldClientsBlockAndWhatTheirUpgradeWouldBreakIsListed() throws IOException {
        Path poller = Samples.compile(
                directory.resolve("poller.jar"),
                List.of(OLD_CLIENTS),
                "class Poller { void poll(org.apache.kafka.clients.consumer.Consumer<?, ?> c) { c.poll(1L); } }");
        Outcome.of(shop, poller, OLD_APACHE, OLD_CLIENTS)
                .says(1, OLD_CLIENTS + " is too old", "Consumer.poll(long): ConsumerRecords is missing", "1 blocker.")
                .says(1, "WARNING  " + poller + " would fail if");
    }

    @Test
    void apacheBesideMillraceBlocks() throws Exception {
        Path millrace = Path.of(KafkaStreams.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Outcome.of(shop, millrace, CLIENTS).says(0, "Everything links").omits("Apache");
        Outcome.of(shop, millrace, CLIENTS, APACHE)
                .says(1, APACHE + " holds Apache Kafka Streams, and Millrace is there too");
    }

    @Test
    void whatDoesNotLinkTodayEitherIsLeftOut() throws IOException {
        Path ancient = Samples.compile(
                directory.resolve("ancient.jar"),
                List.of(OLD_APACHE, OLD_CLIENTS),
                "class Old { Object type = org.apache.kafka.streams.kstream.internals.KStreamFlatTransform.class; }");
        Outcome.of(shop, ancient, APACHE, CLIENTS).says(0, "Everything links");
        Outcome.of(shop, ancient, CLIENTS).says(1, "KStreamFlatTransform is missing");
    }

    @Test
    void eachWrongFileIsNamedAndTheRestIsStillChecked() throws IOException {
        byte[] bytes = Files.readAllBytes(shop);
        Path cut = Files.write(directory.resolve("cut.jar"), Arrays.copyOf(bytes, bytes.length / 2));
        Path empty = Files.createFile(directory.resolve("empty.jar"));
        Path pom = Files.writeString(directory.resolve("pom.xml"), "<project/>");
        Path absent = directory.resolve("absent.jar");
        Path outer = directory.resolve("outer.jar");
        Samples.run("jar", "cf", outer.toString(), "-C", directory.toString(), "cut.jar");
        Outcome.of(cut, empty, pom, absent, outer, spy)
                .says(2, cut + " is damaged", empty + " is damaged", pom + " is damaged, or is not a jar")
                .says(2, absent + " does not exist", "outer.jar!/cut.jar is damaged", TASK_IS_MISSING, "incomplete");
    }

    @Test
    void aChangedByteInAClassIsNoticed() throws IOException {
        Path jar = directory.resolve("stored.jar");
        Samples.run("jar", "cf0", jar.toString(), "-C", shop + ".classes", ".");
        Files.writeString(jar, Files.readString(jar, ISO_8859_1).replace("trim", "trip"), ISO_8859_1);
        Outcome.of(jar).says(2, jar + " is damaged: shop/Main.class");
    }

    @Test
    void filesWithoutAnApplicationDoNotPass() {
        Outcome.of(CLIENTS).says(2, "No class in " + CLIENTS + " uses Kafka Streams");
        Outcome.of(directory).says(2, directory + " holds no classes");
        Outcome.of().says(2, "Name the application's jars");
    }
}
