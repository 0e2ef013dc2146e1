package io.millrace.check;

import static org.apache.kafka.common.acl.AclOperation.ALL;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.LocalBroker;
import io.millrace.broker.Topics;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One broker with logins and rights. Each user's application has the user's name as its id. */
class ClusterCheckTest {
    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
    private static final String EXACTLY_ONCE = "processing.guarantee=exactly_once_v2";

    private static LocalBroker broker;
    private static String address;

    @TempDir
    Path directory;

    @BeforeAll
    static void startBroker() throws Exception {
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            address = "127.0.0.1:" + free.getLocalPort();
        }
        broker = LocalBroker.start(Map.of(
                "listeners", "SASL_PLAINTEXT://" + address,
                "listener.security.protocol.map",
                        "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT",
                "sasl.enabled.mechanisms", "PLAIN",
                "listener.name.sasl_plaintext.plain.sasl.jaas.config",
                        LOGIN + "user_full=\"hunter2\" user_reader=\"hunter2\" user_nobody=\"hunter2\";",
                "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                "super.users", "User:ANONYMOUS",
                "auto.create.topics.enable", "true"));
        broker.createTopic("in", 1);
        broker.createTopic("out", 1);
        List<AclBinding> rules = List.of(
                allow("full", READ, GROUP, "full"),
                allow("full", READ, TOPIC, "in"),
                allow("full", WRITE, TOPIC, "out"),
                allow("full", ALL, TOPIC, "full-"),
                allow("full", WRITE, TRANSACTIONAL_ID, "full-"),
                allow("reader", READ, GROUP, "reader"),
                allow("reader", READ, TOPIC, "reader-"),
                allow("reader", DESCRIBE, TRANSACTIONAL_ID, "reader-"),
                allow("nobody", DESCRIBE, GROUP, "nobody"),
                allow("nobody", DESCRIBE, TOPIC, "in"));
        Topics.await(broker.admin().createAcls(rules).all());
        for (int tries = 0; tries < 600 && visibleRules() < rules.size(); tries++) {
            Thread.sleep(50);
        }
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @Test
    void theDocumentedRightsGiveExactStateAndTheCheckChangesNothing() throws IOException {
        Outcome.of(
                        "--settings",
                        settings("full"),
                        "--input",
                        "in,in-absent,__consumer_offsets",
                        "--output",
                        "out,out-absent")
                .says(1, "Kafka 2.7 or later", "It has Read on the group", "Guarantee: exact state", "is Kafka's own")
                .says(1, "It has Read on the topic in.", "It has Write on the topic out.", "1 blocker.")
                .says(1, "BLOCKER  The topic in-absent does not exist", "WARNING  The topic out-absent does not exist")
                .says(1, "fewer than 3 brokers, and this login may not see their settings")
                .omits("lacks", "cannot", "hunter2");
        assertThat(Topics.await(broker.admin()
                        .listTopics(new ListTopicsOptions().listInternal(true))
                        .names()))
                .containsExactlyInAnyOrder("in", "out");
    }

    @ParameterizedTest
    @CsvSource({
        EXACTLY_ONCE + ", exactly-once.",
        "processing.guarantee=at_least_once, 'at-least-once, as'",
        "consumer.isolation.level=read_uncommitted, 'at-least-once, as'",
        "default.value.serde=com.example.NotHere, exact state"
    })
    void theSettingsChooseTheGuarantee(String setting, String guarantee) throws IOException {
        Outcome.of("--settings", settings("full", setting)).says(0, "OK       Guarantee: " + guarantee);
    }

    @Test
    void withoutTheRightToTransactionsOnlyExactlyOnceIsBlocked() throws IOException {
        Outcome.of("--settings", settings("reader"))
                .says(0, "at-least-once without transactions", "lacks Write on the transactional ids")
                .says(0, "cannot create or write the topic <application.id>-millrace-checkpoint-changelog");
        Outcome.of("--settings", settings("reader", EXACTLY_ONCE)).says(1, "exactly-once needs transactions");
    }

    @Test
    void theRightToDescribeIsNotEnough() throws IOException {
        Outcome.of("--settings", settings("nobody"), "--input", "in", "--output", "out")
                .says(1, "lacks Read on the group", "lacks Read on the topic in", "lacks Write on the topic out");
    }

    @Test
    void eachClientIsJudgedByItsOwnLogin() throws IOException {
        Outcome.of("--settings", settings("full", "producer." + login("nobody", "hunter2")))
                .says(0, "It has Read on the group", "lacks Write on the transactional ids");
    }

    @Test
    void aRefusedLoginBlocks() throws IOException {
        Outcome.of("--settings", settings("full", login("full", "hunter3")))
                .says(1, "The login", "SaslAuthenticationException")
                .omits("hunter3");
    }

    @Test
    void tooFewBrokersForTheTransactionLogMeanNoTransactions() throws IOException {
        Path file = directory.resolve("small.properties");
        try (var small = LocalBroker.start(Map.of("transaction.state.log.replication.factor", "3"))) {
            Files.write(file, List.of("application.id=small", "bootstrap.servers=" + small.bootstrapServers()));
            Outcome.of("--settings", file)
                    .says(0, "without transactions", "replication.factor is 3, but the cluster has only 1");
        }
    }

    @Test
    void aBrokerThatDoesNotAnswerLeavesTheCheckIncomplete() throws Exception {
        try (var mute = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var hangUp = new FutureTask<>(() -> {
                mute.accept().close();
                return true;
            });
            new Thread(hangUp).start();
            Outcome.of("--settings", settings("full", "bootstrap.servers=127.0.0.1:" + mute.getLocalPort()))
                    .says(2, "No broker answers");
            assertThat(hangUp.get(1, TimeUnit.MINUTES)).isTrue();
        }
    }

    @Test
    void aFileFromWindowsMeansTheSame() throws IOException {
        Path file = settings("full");
        Files.writeString(
                file, "\uFEFF" + EXACTLY_ONCE + "\r\n" + Files.readString(file).replace("\n", " \r\n"));
        Outcome.of("--settings", file).says(0, "Guarantee: exactly-once.");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "bootstrap.servers= | has no bootstrap.servers",
                "bootstrap.servers=hunter2 | about bootstrap.servers",
                "application.id=shop password=hunter2 | has no application.id",
                "processing.guarantee=hunter2 | about processing.guarantee",
                "sasl.jaas.config=Module required password hunter2; | IllegalArgumentException",
                "sasl.login.callback.handler.class=hunter2 | about sasl.login.callback.handler.class",
                "ssl.key.password=\\uhunter2 | malformed"
            })
    void aMistakeIsNamedWithoutItsValue(String setting, String finding) throws IOException {
        Path file = settings("full", setting);
        Outcome.of("--settings", file).says(2, file.toString(), finding).omits("hunter2");
    }

    @Test
    void settingsInThePlaceOfAJarAreNotShown() throws IOException {
        Path file = settings("full");
        Outcome.of(file, "@" + file)
                .says(2, file + " is damaged, or is not a jar")
                .omits("hunter2");
    }

    /** Later lines replace earlier ones. */
    private Path settings(String user, String... more) throws IOException {
        var lines = new ArrayList<>(List.of(
                "application.id=" + user,
                "bootstrap.servers=" + address,
                "security.protocol=SASL_PLAINTEXT",
                "sasl.mechanism=PLAIN",
                login(user, "hunter2")));
        lines.addAll(List.of(more));
        return Files.write(directory.resolve("streams.properties"), lines);
    }

    private static String login(String user, String password) {
        return "sasl.jaas.config=%susername=\"%s\" password=\"%s\";".formatted(LOGIN, user, password);
    }

    private static AclBinding allow(String user, AclOperation operation, ResourceType type, String prefix) {
        return new AclBinding(
                new ResourcePattern(type, prefix, PatternType.PREFIXED),
                new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.ALLOW));
    }

    private static int visibleRules() {
        return Topics.await(broker.admin().describeAcls(AclBindingFilter.ANY).values())
                .size();
    }
}
