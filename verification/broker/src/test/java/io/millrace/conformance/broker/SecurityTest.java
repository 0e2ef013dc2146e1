package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.LocalBroker;
import io.millrace.broker.Topics;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs applications through a listener that requires SASL over TLS, with no more rights than Kafka Streams needs. */
class SecurityTest {
    private static final String PASSWORD = "right-login-secret";
    private static final String WRONG_PASSWORD = "wrong-login-secret";
    private static final String STORE_PASSWORD = "key-store-secret";
    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required %s;";
    private static final Path JAVA_BIN = Path.of(System.getProperty("java.home"), "bin");

    @TempDir
    static Path directory;

    private static LocalBroker broker;
    private static String address;

    @BeforeAll
    static void startBroker() throws Exception {
        List<String> keytool =
                new ArrayList<>(List.of(JAVA_BIN.resolve("keytool").toString(), "-keystore", keys()));
        keytool.addAll(List.of(("-genkeypair -keyalg EC -dname CN=broker -ext san=ip:127.0.0.1 -validity 2 -storepass "
                        + STORE_PASSWORD)
                .split(" ", -1)));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            address = "127.0.0.1:" + free.getLocalPort();
        }
        // The test itself comes in through the usual listener.
        broker = LocalBroker.start(Map.of(
                "listeners", "SASL_SSL://" + address,
                "listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
                "sasl.enabled.mechanisms", "PLAIN",
                "listener.name.sasl_ssl.plain.sasl.jaas.config", LOGIN.formatted("user_app=\"" + PASSWORD + "\""),
                "ssl.keystore.type", "PKCS12",
                "ssl.keystore.location", keys(),
                "ssl.keystore.password", STORE_PASSWORD,
                "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "super.users", "User:ANONYMOUS"));
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @Test
    void anApplicationRunsExactlyOnceAndLogsNoSecretAtAnyLevel() throws Exception {
        prepare("full");
        allow(ResourceType.TOPIC, "full-", PatternType.PREFIXED, AclOperation.ALL);
        allow(ResourceType.TRANSACTIONAL_ID, "full-", PatternType.PREFIXED, AclOperation.WRITE);
        Map<String, String> settings = settings("full", PASSWORD);
        settings.put("processing.guarantee", "exactly_once_v2");

        String log = logOf(settings, "from REBALANCING to RUNNING", () -> awaitResult("full"));

        assertThat(log).contains("security.protocol = SASL_SSL").doesNotContain(PASSWORD, STORE_PASSWORD);
        assertThat(broker.topics()
                        .endOffsets(List.of("full-millrace-guard-changelog"))
                        .values())
                .containsExactly(1L);
    }

    @Test
    void anApplicationWhoseTopicsAreMadeForItRunsWithoutADescription() {
        prepare("bare");
        for (String topic : List.of("bare-counts-changelog", "bare-counts-repartition")) {
            broker.createTopic(topic, 1);
            allow(ResourceType.TOPIC, topic, PatternType.LITERAL, AclOperation.READ);
            allow(ResourceType.TOPIC, topic, PatternType.LITERAL, AclOperation.WRITE);
        }
        Properties settings = new Properties();
        settings.putAll(settings("bare", PASSWORD));

        try (KafkaStreams streams = new KafkaStreams(CountingProcess.counting("bare.in", "bare.out"), settings)) {
            streams.start();
            awaitResult("bare");
        }

        assertThat(broker.topics().startingWith("bare-")).hasSize(2);
    }

    @Test
    void aWrongPasswordStopsTheInstanceWithTheReasonAndWithoutTheSecret() throws Exception {
        String log = logOf(settings("denied", WRONG_PASSWORD), "from PENDING_ERROR to ERROR", () -> {});

        assertThat(log)
                .contains("cannot log in to the brokers", "Invalid username or password", "Check its sasl.*")
                .contains(SaslAuthenticationException.class.getName())
                .doesNotContain(WRONG_PASSWORD, STORE_PASSWORD);
    }

    /** Runs the counting application in a process of its own, where Millrace logs all that it can. */
    private static String logOf(Map<String, String> settings, String awaited, Runnable meanwhile)
            throws IOException, InterruptedException {
        String id = settings.get("application.id");
        Path log = directory.resolve(id + ".log");
        List<String> command = new ArrayList<>(List.of(
                JAVA_BIN.resolve("java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx256m",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=info",
                "-Dorg.slf4j.simpleLogger.log.io.millrace=trace",
                "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.streams=trace",
                "-cp",
                System.getProperty("java.class.path"),
                CountingProcess.class.getName(),
                id + ".in",
                id + ".out"));
        settings.forEach((name, value) -> command.add(name + "=" + value));
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            eventually(() -> assertThat(log).content().contains(awaited));
            meanwhile.run();
            process.getOutputStream().close();
            assertThat(process.waitFor()).isZero();
        } finally {
            process.destroyForcibly();
        }
        return Files.readString(log);
    }

    private static Map<String, String> settings(String id, String password) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "application.id",
                id,
                "bootstrap.servers",
                address,
                "state.dir",
                directory.toString(),
                "default.key.serde",
                Serdes.StringSerde.class.getName(),
                "default.value.serde",
                Serdes.StringSerde.class.getName(),
                "security.protocol",
                "SASL_SSL",
                "sasl.mechanism",
                "PLAIN",
                "ssl.truststore.type",
                "PKCS12",
                "ssl.truststore.location",
                keys()));
        for (String prefix : List.of("", "producer.", "consumer.", "admin.")) {
            settings.put(
                    prefix + "sasl.jaas.config", LOGIN.formatted("username=\"app\" password=\"" + password + "\""));
            settings.put(prefix + "ssl.truststore.password", STORE_PASSWORD);
        }
        return settings;
    }

    private static void prepare(String id) {
        broker.createTopic(id + ".in", 1);
        broker.createTopic(id + ".out", 1);
        allow(ResourceType.TOPIC, id + ".in", PatternType.LITERAL, AclOperation.READ);
        allow(ResourceType.TOPIC, id + ".out", PatternType.LITERAL, AclOperation.WRITE);
        allow(ResourceType.GROUP, id, PatternType.LITERAL, AclOperation.READ);
        Map<String, Object> settings = Map.of("bootstrap.servers", broker.bootstrapServers());
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            var unused = producer.send(new ProducerRecord<>(id + ".in", "key", "word"));
        }
    }

    private static void awaitResult(String id) {
        eventually(() -> assertThat(
                        broker.topics().endOffsets(List.of(id + ".out")).values())
                .allMatch(end -> end > 0));
    }

    private static void allow(ResourceType type, String name, PatternType pattern, AclOperation operation) {
        AclBinding right = new AclBinding(
                new ResourcePattern(type, name, pattern),
                new AccessControlEntry("User:app", "*", operation, AclPermissionType.ALLOW));
        Topics.await(broker.admin().createAcls(List.of(right)).all());
        eventually(() -> assertThat(Topics.await(
                        broker.admin().describeAcls(AclBindingFilter.ANY).values()))
                .contains(right));
    }

    private static String keys() {
        return directory.resolve("keys.p12").toString();
    }
}
