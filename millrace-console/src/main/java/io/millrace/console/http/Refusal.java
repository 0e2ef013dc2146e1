package io.millrace.console.http;

/** Ends a request with an error. The message is sent to the client, so it holds no secret. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final String code;
    private final String problem;

    /** The code names the cause for programs, and the message for people. */
    public Refusal(int status, String code, String message) {
        this(status, code, message, "");
    }

    /** @param advice what a caller of the API can do, which the page may not offer */
    public Refusal(int status, String code, String problem, String advice) {
        super((problem + " " + advice).strip(), null, false, false);
        this.status = status;
        this.code = code;
        this.problem = problem;
    }

    public static Refusal badRequest(String message) {
        return new Refusal(400, "bad-request", message);
    }

    record Body(String error, String message, String problem) {}

    Response response() {
        Response response = Response.json(status, new Body(code, String.valueOf(getMessage()), problem));
        return switch (status) {
            case 401 -> response.with("WWW-Authenticate", "Bearer");
            case 405 -> response.with("Allow", "GET");
            case 429, 503 -> response.with("Retry-After", "1");
            default -> response;
        };
    }
}
