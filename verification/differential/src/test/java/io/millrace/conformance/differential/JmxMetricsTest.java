package io.millrace.conformance.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.millrace.broker.LocalBroker;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs one application on each engine, and compares what JMX shows. */
class JmxMetricsTest {
    private static final MBeanServer JMX = ManagementFactory.getPlatformMBeanServer();
    private static final String THREAD = "stream-thread-metrics";
    private static final String TOPIC = "stream-topic-metrics";

    @TempDir
    Path directory;

    private record Name(String group, String name, Map<String, String> tags) {}

    @Test
    void millraceShowsThePeersMetricsApartFromThoseItsManualLeavesOut() throws Exception {
        Map<Name, Object> peer;
        Map<Name, Object> ours;
        try (LocalBroker broker = LocalBroker.start()) {
            List.of("in", "out", "global").forEach(topic -> broker.createTopic(topic, 1));
            try (Producer<String, String> producer = new KafkaProducer<>(
                    Map.of("bootstrap.servers", broker.bootstrapServers()),
                    new StringSerializer(),
                    new StringSerializer())) {
                for (String topic : List.of("in", "in", "global")) {
                    producer.send(new ProducerRecord<>(topic, "a", "bb")).get();
                }
            }
            ours = run(Engines.millraceClassPath(), "metered-ours", broker);
            assertThat(read("metered-ours")).isEmpty();
            peer = run(Engines.peerClassPath(), "metered-peer", broker);
        }

        List<Name> missing = new ArrayList<>(peer.keySet());
        missing.removeAll(ours.keySet());
        // The peer files the global store's cache under a task without a name.
        missing.removeIf(name ->
                name.name().equals("cache-size-bytes-total") && !name.tags().containsKey("task-id"));
        List<Predicate<Name>> omissions = omissions();
        assertThat(missing)
                .filteredOn(name -> omissions.stream().noneMatch(rule -> rule.test(name)))
                .isEmpty();
        assertThat(omissions).allMatch(rule -> missing.stream().anyMatch(rule));
        assertThat(ours.keySet())
                .filteredOn(name ->
                        !peer.containsKey(name) && !"-1_-1".equals(name.tags().get("task-id")))
                .allMatch(name -> name.name().matches("watermark.*|future-records-total"));

        Set<String> equal = Set.of(
                "state",
                "client-state",
                "thread-state",
                "recording-level",
                "alive-stream-threads",
                "failed-stream-threads",
                "topology-description",
                "task-created-total",
                "process-total",
                "call-total");
        ours.forEach((name, value) -> {
            Object theirs = peer.get(name);
            if (theirs != null && !"-1_-1".equals(name.tags().get("task-id"))) {
                assertThat(value.getClass().getName())
                        .as("%s", name)
                        .isEqualTo(theirs.getClass().getName());
                if (name.group().equals(TOPIC) || equal.contains(name.name())) {
                    assertThat(value).as("%s", name).hasToString(theirs.toString());
                }
            }
        });
    }

    @SuppressWarnings("unchecked") // The application is loaded beside its engine, so only JDK types are shared.
    private Map<Name, Object> run(List<Path> engine, String id, LocalBroker broker) throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader outer = thread.getContextClassLoader();
        ClassLoader loader = new EngineLoader(engine);
        thread.setContextClassLoader(loader);
        try {
            var application = (Function<Map<String, String>, AutoCloseable>)
                    loader.loadClass(EngineLoader.INTERPRETER_PACKAGE + "MeteredApplication")
                            .getConstructor()
                            .newInstance();
            AutoCloseable running = application.apply(Map.of(
                    "bootstrap.servers",
                    broker.bootstrapServers(),
                    "application.id",
                    id,
                    "client.id",
                    id,
                    "state.dir",
                    directory.toString(),
                    "commit.interval.ms",
                    "100",
                    "metrics.recording.level",
                    "DEBUG"));
            try (running) {
                await().atMost(Duration.ofMinutes(2))
                        .ignoreExceptionsInstanceOf(JMException.class)
                        .until(() -> total(id, THREAD, "process-total") == 2 && total(id, THREAD, "commit-total") > 0);
                return read(id);
            }
        } finally {
            thread.setContextClassLoader(outer);
        }
    }

    private static double total(String id, String group, String name) throws JMException {
        return read(id).entrySet().stream()
                .filter(entry -> entry.getKey().group().equals(group)
                        && entry.getKey().name().equals(name))
                .mapToDouble(entry -> (Double) entry.getValue())
                .sum();
    }

    /** The metrics of one instance, with its ids taken out of the tags. */
    private static Map<Name, Object> read(String id) throws JMException {
        Map<Name, Object> metrics = new HashMap<>();
        for (ObjectName bean : JMX.queryNames(new ObjectName("kafka.streams:*"), null)) {
            if (bean.toString().contains(id)) {
                Map<String, String> tags = new TreeMap<>(bean.getKeyPropertyList());
                tags.replaceAll((tag, value) -> tag.equals("process-id") ? "" : value.replace(id, ""));
                String group = tags.remove("type");
                for (MBeanAttributeInfo attribute : JMX.getMBeanInfo(bean).getAttributes()) {
                    metrics.put(
                            new Name(group, attribute.getName(), tags), JMX.getAttribute(bean, attribute.getName()));
                }
            }
        }
        return metrics;
    }

    private static List<Predicate<Name>> omissions() throws IOException {
        String manual = Files.readString(Path.of("../../docs/reference/metrics.md"));
        List<Predicate<Name>> rules = new ArrayList<>();
        manual.substring(manual.indexOf("## What is left out"))
                .lines()
                .filter(line -> line.startsWith("| "))
                .forEach(row -> {
                    String cell = row.substring(2, row.indexOf(" |"));
                    List<String> words = Pattern.compile("`(.*?)`")
                            .matcher(cell)
                            .results()
                            .map(match -> match.group(1))
                            .toList();
                    boolean inGroup = cell.startsWith("in ");
                    for (String word : words.subList(inGroup ? 1 : 0, words.size())) {
                        rules.add(name -> name.group().equals(word)
                                || (name.name().matches(word.replace("*", ".*"))
                                        && (!inGroup || name.group().equals(words.get(0)))));
                    }
                });
        return rules;
    }
}
