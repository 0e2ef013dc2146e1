package io.millrace.console.http;

import static io.millrace.config.ConsoleSettings.ADVERTISED_HOST;
import static io.millrace.config.ConsoleSettings.HOST;
import static io.millrace.config.ConsoleSettings.KEYSTORE;
import static io.millrace.config.ConsoleSettings.KEYSTORE_PASSWORD;
import static io.millrace.config.ConsoleSettings.MAX_REQUESTS;
import static io.millrace.config.ConsoleSettings.TOKEN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.config.ConsoleSettings;
import io.millrace.console.Reply;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The guards and bounds, on servers with routes of the test's own. */
@Timeout(60)
class ServerTest {
    private static final String SECRET = "sixteen-characters";
    private static final Duration LONG = Duration.ofSeconds(30);

    private final List<AutoCloseable> open = new ArrayList<>();
    private final Set<String> group = ConcurrentHashMap.newKeySet();
    private final AtomicInteger memberCalls = new AtomicInteger();
    private final CompletableFuture<Void> entered = new CompletableFuture<>();
    private final CompletableFuture<Void> released = new CompletableFuture<>();

    private record Node(Member self, Peers peers) {
        Reply get(String path, String... headers) {
            return Reply.get(self.address(), path, headers);
        }

        String ask(Node other) {
            return new String(peers.get(other.self, "/member", LONG).join(), UTF_8);
        }
    }

    @AfterEach
    void stop() throws Exception {
        released.complete(null);
        for (AutoCloseable each : open) {
            each.close();
        }
    }

    private Node start(Map<String, ?> given) {
        Map<String, Object> all = new HashMap<>(given);
        all.putAll(Map.of("application.id", "app", "bootstrap.servers", "unused:1", ConsoleSettings.PORT, 0));
        ConsoleSettings settings = new ConsoleSettings(new StreamsConfig(all));
        Security security = new Security(settings);
        Server server = new Server("test", settings, security);
        Peers peers = new Peers("test", server.self(), security, () -> group);
        open.add(0, peers);
        open.add(server);
        server.serve(List.of(
                new Route("/probe", Route.Audience.ANYONE, request -> Response.json("up")),
                new Route(
                        "/echo/{text}",
                        Route.Audience.CLIENTS,
                        Set.of("a"),
                        request -> Response.json(request.required("text"))),
                new Route("/member", Route.Audience.MEMBERS, request -> Response.json(memberCalls.incrementAndGet())),
                new Route(
                        "/moved",
                        Route.Audience.MEMBERS,
                        request -> new Response(307, Map.of("Location", "/member"), new byte[0])),
                new Route("/broken", Route.Audience.CLIENTS, request -> {
                    throw new IllegalStateException("a private value");
                }),
                new Route("/slow", Route.Audience.CLIENTS, request -> {
                    entered.complete(null);
                    released.join();
                    return Response.json("done");
                })));
        group.add(server.self().announcement());
        return new Node(server.self(), peers);
    }

    private Socket send(Node node, String text) throws IOException {
        Socket socket = new Socket(
                InetAddress.getByName(node.self.address().getHost()),
                node.self.address().getPort());
        open.add(0, socket);
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return socket;
    }

    private String statusFor(Node node, String headers) throws IOException {
        Socket socket = send(node, "GET /probe HTTP/1.1\r\n" + headers + "\r\n");
        return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
    }

    @Test
    void onLoopbackTheHostHeaderMustNameThisMachine() throws IOException {
        Node node = start(Map.of());

        for (String host : List.of("localhost", "LocalHost:8080", "127.0.0.1:1", "[::1]:7070")) {
            assertThat(statusFor(node, "Host: " + host + "\r\n")).as(host).contains("200");
        }
        for (String host : List.of("elsewhere.example", "localhost.example:80", "127.0.0.1.example", "")) {
            assertThat(statusFor(node, "Host: " + host + "\r\n")).as(host).contains("403");
        }
        assertThat(statusFor(node, "")).contains("403");
    }

    @Test
    void anyOtherAddressNeedsAToken() throws IOException {
        assertThatThrownBy(() -> start(Map.of(HOST, "0.0.0.0", ADVERTISED_HOST, "127.0.0.1")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(TOKEN);
        assertThatThrownBy(() -> start(Map.of(TOKEN, "qwerty")))
                .hasMessageContaining("16")
                .hasMessageNotContaining("qwerty");

        Node node = start(Map.of(HOST, "0.0.0.0", ADVERTISED_HOST, "127.0.0.1", TOKEN, SECRET));

        node.get("/echo/a").isRefused(401, "bad-token", "Authorization");
        node.get("/echo/a", "Authorization", "Bearer " + SECRET + "x").isRefused(401, "bad-token", "Authorization");
        node.get("/echo/a", "Authorization", "bearer " + SECRET).ok();
        assertThat(statusFor(node, "Host: pod.example\r\n")).contains("200");
    }

    @Test
    void instancesNeedTheTokenToo() {
        Node guarded = start(Map.of(TOKEN, SECRET));

        assertThatThrownBy(() -> start(Map.of(TOKEN, SECRET + "2")).ask(guarded))
                .hasMessageContaining("refused the token");
        assertThat(start(Map.of(TOKEN, SECRET)).ask(guarded)).isEqualTo("1");
    }

    @Test
    void itCallsOnlyMembersOfItsGroup() {
        Node node = start(Map.of());
        Node other = start(Map.of());
        assertThat(node.peers.others()).containsExactly(other.self);

        assertThatThrownBy(node.peers.get(other.self, "/moved", LONG)::join).hasMessageContaining("307");
        Member former = new Member(other.self.address(), "an-earlier-run");
        group.add(former.announcement());
        assertThatThrownBy(node.peers.get(former, "/member", LONG)::join).hasMessageContaining("421");
        group.remove(other.self.announcement());
        assertThatThrownBy(() -> node.ask(other)).hasMessageContaining("not a member");
        assertThat(memberCalls).hasValue(0);
    }

    @Test
    void aCallToAnInstanceThatHangsEnds() {
        Node node = start(Map.of());

        assertThatThrownBy(node.peers.get(start(Map.of()).self, "/slow", Duration.ofMillis(50))::join)
                .hasCauseInstanceOf(TimeoutException.class);
    }

    @Test
    void withTlsInstancesTrustOnlyTheirOwnCertificates(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("console.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        List<String> command = new ArrayList<>(List.of(keytool, "-keystore", file.toString()));
        command.addAll(List.of(
                "-genkeypair -keyalg EC -dname CN=console -ext san=ip:127.0.0.1 -storepass password".split(" ", -1)));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        Map<String, String> tls = Map.of(KEYSTORE, file.toString(), KEYSTORE_PASSWORD, "password");
        Node node = start(tls);

        assertThat(node.self.address()).hasScheme("https");
        assertThat(start(tls).ask(node)).isEqualTo("1");
        assertThatThrownBy(() -> node.get("/probe")).hasCauseInstanceOf(SSLException.class);
        assertThatThrownBy(() -> node.ask(start(Map.of()))).hasMessageContaining("TLS");
        assertThatThrownBy(() -> start(Map.of(KEYSTORE, file.toString(), KEYSTORE_PASSWORD, "wrong")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(KEYSTORE_PASSWORD);
    }

    @Test
    void itIsReadOnly() {
        URI uri = start(Map.of()).self.address().resolve("/echo/a");

        for (String method : List.of("POST", "PUT", "DELETE", "PATCH")) {
            Reply.to(HttpRequest.newBuilder(uri).method(method, HttpRequest.BodyPublishers.noBody()))
                    .isRefused(405, "read-only", "GET");
        }
    }

    @Test
    void aMalformedOrOversizedRequestIsToldItsCause() {
        Node node = start(Map.of());

        assertThat(node.get("/echo/a+b%2Fc%C3%A9").ok().asText()).isEqualTo("a+b/cé");
        node.get("/echo/%FF").isRefused(400, "bad-request", "UTF-8");
        node.get("/echo/a?a=1&a=2").isRefused(400, "bad-request", "twice");
        node.get("/nowhere").isRefused(404, "unknown-path", "openapi");
        node.get("/echo/" + "a".repeat(Server.MAX_URL_CHARS)).isRefused(414, "too-large", "URL");
        Reply.to(HttpRequest.newBuilder(node.self.address().resolve("/echo/a"))
                        .method("GET", HttpRequest.BodyPublishers.ofString("body")))
                .isRefused(413, "too-large", "body");
    }

    @Test
    void aFailureShowsNoData() {
        Reply reply = start(Map.of()).get("/broken");

        reply.isRefused(500, "failed", "IllegalStateException");
        assertThat(reply.text()).doesNotContain("private");
    }

    @Test
    void clientsBeyondTheBoundAreRefusedWhileProbesAndMembersAreServed() {
        Node node = start(Map.of(MAX_REQUESTS, 1));
        CompletableFuture<Reply> slow =
                CompletableFuture.supplyAsync(() -> node.get("/slow"), body -> new Thread(body).start());
        entered.join();

        node.get("/echo/a").isRefused(429, "too-many-requests", MAX_REQUESTS);
        node.get("/probe").ok();
        assertThat(start(Map.of()).ask(node)).isEqualTo("1");
        released.complete(null);
        slow.join().ok();
    }

    @Test
    void clientsThatNeverFinishTheirRequestsDoNotKeepAProbeOut() throws IOException {
        Node node = start(Map.of(MAX_REQUESTS, 1));
        for (int client = 0; client < 30; client++) {
            send(node, "GET /probe HTTP/1.1\r\nHo");
        }

        assertThat(statusFor(node, "Host: localhost\r\n")).contains("200");
    }

    @Test
    void itLeavesNoSystemPropertyBehind() {
        start(Map.of());

        assertThat(System.getProperty("sun.net.httpserver.nodelay")).isNull();
    }
}
