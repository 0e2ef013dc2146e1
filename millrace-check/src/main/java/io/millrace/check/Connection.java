package io.millrace.check;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.DefaultHostResolver;
import org.apache.kafka.clients.ManualMetadataUpdater;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.NetworkClientUtils;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.EndTxnRequest;
import org.apache.kafka.common.requests.HeartbeatRequest;
import org.apache.kafka.common.requests.MetadataRequest;
import org.apache.kafka.common.requests.MetadataResponse;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.LogContext;

/**
 * Asks one broker about itself and about the client's rights, with requests that can have no effect.
 *
 * <p>The public clients cannot do that. They do not show a broker's versions, and they look for a coordinator first,
 * which makes a new cluster create its internal topics. A broker checks the right before it looks at whether it is the
 * coordinator, so any broker can answer.
 */
final class Connection implements AutoCloseable {
    static final int TIMEOUT_MS = 15_000;

    /** Came with Kafka 2.7. */
    private static final short OLDEST_FETCH_VERSION = 12;

    private final Metrics metrics = new Metrics();
    private final ApiVersions versions = new ApiVersions();
    private final NetworkClient client;
    private Node broker = Node.noNode();

    private Connection(AdminClientConfig config, List<String> servers) {
        client = ClientUtils.createNetworkClient(
                config,
                servers,
                config.getString(AdminClientConfig.CLIENT_ID_CONFIG),
                metrics,
                "check",
                new LogContext(),
                versions,
                Time.SYSTEM,
                1,
                TIMEOUT_MS,
                null,
                new ManualMetadataUpdater(),
                new DefaultHostResolver(),
                null,
                null);
    }

    /** Connects to the first of the bootstrap servers that answers. */
    static Connection open(Map<String, Object> settings) throws IOException {
        var config = new AdminClientConfig(settings);
        List<String> servers = config.getList(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG);
        var connection = new Connection(config, servers);
        try {
            connection.connect(ClientUtils.parseAndValidateAddresses(
                    servers, config.getString(AdminClientConfig.CLIENT_DNS_LOOKUP_CONFIG)));
            return connection;
        } catch (IOException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private void connect(List<InetSocketAddress> addresses) throws IOException {
        var failure = new IOException("No broker answers.");
        for (int i = 0; i < addresses.size(); i++) {
            broker = new Node(
                    i, addresses.get(i).getHostString(), addresses.get(i).getPort());
            try {
                if (NetworkClientUtils.awaitReady(client, broker, Time.SYSTEM, TIMEOUT_MS)) {
                    return;
                }
            } catch (IOException e) {
                failure.addSuppressed(e);
            }
        }
        throw failure;
    }

    boolean isRecentEnough() {
        var fetch = versions.get(broker.idString()).apiVersion(ApiKeys.FETCH);
        return fetch != null && fetch.maxVersion() >= OLDEST_FETCH_VERSION;
    }

    boolean knowsTransactions() {
        return versions.get(broker.idString()).apiVersion(ApiKeys.END_TXN) != null;
    }

    /** Sends the heartbeat of a member that does not exist. */
    boolean mayJoin(String group) throws IOException {
        var heartbeat = new HeartbeatRequestData()
                .setGroupId(group)
                .setMemberId(UUID.randomUUID().toString());
        return !send(new HeartbeatRequest.Builder(heartbeat))
                .errorCounts()
                .containsKey(Errors.GROUP_AUTHORIZATION_FAILED);
    }

    /** Aborts the transaction of an id that does not exist, and has the form of the engine's. */
    boolean mayTransact(String applicationId) throws IOException {
        var abort = new EndTxnRequestData()
                .setTransactionalId(applicationId + "-" + UUID.randomUUID() + "-0")
                .setCommitted(false);
        return !send(new EndTxnRequest.Builder(abort, false))
                .errorCounts()
                .containsKey(Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED);
    }

    /** A topic that the client may not even describe counts as absent. */
    record TopicAccess(boolean exists, Set<AclOperation> rights) {}

    /** Brokers also tell the rights to a topic that does not exist. */
    TopicAccess access(String topic) throws IOException {
        var request = new MetadataRequestData()
                .setTopics(List.of(new MetadataRequestData.MetadataRequestTopic().setName(topic)))
                .setAllowAutoTopicCreation(false)
                .setIncludeTopicAuthorizedOperations(true);
        var answer = ((MetadataResponse) send(new MetadataRequest.Builder(request)))
                .topicMetadata()
                .iterator()
                .next();
        if (answer.error() == Errors.TOPIC_AUTHORIZATION_FAILED) {
            return new TopicAccess(false, Set.of());
        }
        // A service that does not tell the rights has at least not refused.
        int bits = answer.authorizedOperations() == MetadataResponse.AUTHORIZED_OPERATIONS_OMITTED
                ? ~0
                : answer.authorizedOperations();
        return new TopicAccess(
                answer.error() == Errors.NONE || answer.error() == Errors.LEADER_NOT_AVAILABLE,
                Stream.of(AclOperation.values())
                        .filter(operation -> (bits & (1 << operation.code())) != 0)
                        .collect(Collectors.toSet()));
    }

    private AbstractResponse send(AbstractRequest.Builder<?> request) throws IOException {
        var sent = client.newClientRequest(broker.idString(), request, Time.SYSTEM.milliseconds(), true);
        return NetworkClientUtils.sendAndReceive(client, sent, Time.SYSTEM).responseBody();
    }

    @Override
    public void close() {
        client.close();
        metrics.close();
    }
}
