package org.apache.kafka.streams.errors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.support.Redaction;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.processor.TaskId;
import org.junit.jupiter.api.Test;

class ExceptionHandlersTest {
    private final Exception failure = new IllegalStateException();
    private final Source source =
            new Source("orders", 3, 0, 77, new RecordHeaders().add("own", bytes("x")), "node", new TaskId(0, 3));
    private final ConsumerRecord<byte[], byte[]> input = new ConsumerRecord<>("orders", 3, 0, null, null);
    private final ProducerRecord<byte[], byte[]> output = new ProducerRecord<>("out", bytes("output"));

    @Test
    void deadLetterIsTheSourceRecordFollowedByWhatWentWrong() {
        var letters = List.of(
                configured(new LogAndContinueExceptionHandler())
                        .handleError(source, input, failure)
                        .deadLetterQueueRecords(),
                configured(new LogAndFailExceptionHandler())
                        .handleError(source, input, failure)
                        .deadLetterQueueRecords(),
                configured(new LogAndContinueProcessingExceptionHandler())
                        .handleError(source, null, failure)
                        .deadLetterQueueRecords(),
                configured(new LogAndFailProcessingExceptionHandler())
                        .handleError(source, null, failure)
                        .deadLetterQueueRecords(),
                configured(new DefaultProductionExceptionHandler())
                        .handleError(source, output, failure)
                        .deadLetterQueueRecords());

        for (var records : letters) {
            assertThat(records).hasSize(1);
            var letter = records.get(0);
            assertThat(letter.topic()).isEqualTo("dead");
            assertThat(letter.timestamp()).isEqualTo(77);
            assertThat(letter.key()).isEqualTo(bytes("key"));
            assertThat(letter.value()).isEqualTo(bytes("value"));
            assertThat(Stream.of(letter.headers().toArray()).map(ExceptionHandlersTest::firstLine))
                    .containsExactly(
                            "own=x",
                            "__streams.errors.exception=java.lang.IllegalStateException",
                            "__streams.errors.message",
                            "__streams.errors.stacktrace=java.lang.IllegalStateException",
                            "__streams.errors.topic=orders",
                            "__streams.errors.partition=3",
                            "__streams.errors.offset=0");
        }
        assertThat(source.headers()).hasSize(1);
    }

    @Test
    void failureWithoutASourceRecordOrTimestampStillGetsItsDeadLetter() {
        var nowhere = new Source(null, -1, -1, -1, null, "node", new TaskId(0, 3));
        var response =
                configured(new LogAndContinueProcessingExceptionHandler()).handleError(nowhere, null, failure);
        assertThat(response.result()).isEqualTo(ProcessingExceptionHandler.Result.RESUME);
        assertThat(response.deadLetterQueueRecords().get(0).timestamp()).isNull();
    }

    @Test
    void noDeadLetterWithoutATopic() {
        var handler = new LogAndFailExceptionHandler();
        handler.configure(Map.of());
        var response = handler.handleError(source, input, failure);
        assertThat(response.result()).isEqualTo(DeserializationExceptionHandler.Result.FAIL);
        assertThat(response.deadLetterQueueRecords()).isEmpty();
    }

    @Test
    void retriableSendIsRetriedWithoutADeadLetter() {
        var response =
                configured(new DefaultProductionExceptionHandler()).handleError(source, output, new TimeoutException());
        assertThat(response.result()).isEqualTo(ProductionExceptionHandler.Result.RETRY);
        assertThat(response.deadLetterQueueRecords()).isEmpty();
    }

    @Test
    @SuppressWarnings("deprecation")
    void handlerOfTheOldestFormStillDecides() {
        var handler = new DeserializationExceptionHandler() {
            @Override
            public DeserializationHandlerResponse handle(
                    ProcessorContext context, ConsumerRecord<byte[], byte[]> record, Exception exception) {
                return DeserializationHandlerResponse.CONTINUE;
            }

            @Override
            public void configure(Map<String, ?> configs) {}
        };
        assertThat(handler.handleError(source, input, failure).result())
                .isEqualTo(DeserializationExceptionHandler.Result.RESUME);
    }

    @Test
    void loggedExceptionKeepsTypesAndFramesButNoMessages() {
        var cause = new NumberFormatException("secret");
        var exception = new IllegalStateException("secret", cause);
        cause.initCause(exception);

        var text = new StringWriter();
        Redaction.ON.ofSerde(exception).printStackTrace(new PrintWriter(text));
        assertThat(text.toString())
                .contains("IllegalStateException", "NumberFormatException", "ExceptionHandlersTest")
                .doesNotContain("secret");
    }

    private static <T extends Configurable> T configured(T handler) {
        handler.configure(Map.of("errors.dead.letter.queue.topic.name", "dead"));
        return handler;
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    private static String firstLine(Header header) {
        return header.value() == null
                ? header.key()
                : header.key() + "="
                        + new String(header.value(), UTF_8).lines().findFirst().orElseThrow();
    }

    private record Source(
            String topic,
            int partition,
            long offset,
            long timestamp,
            Headers headers,
            String processorNodeId,
            TaskId taskId)
            implements ErrorHandlerContext {
        @Override
        public byte[] sourceRawKey() {
            return bytes("key");
        }

        @Override
        public byte[] sourceRawValue() {
            return bytes("value");
        }
    }
}
