"""Every setting comes from the environment; docs/settings.md lists them."""

import re
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from mlcore.limits import whole_number
from webapp.home import SQLITE_FILE, make_home, private_broker, secret_key

env = environ.Env()
PACKAGE = Path(__file__).parent
HOME = make_home()
SCRATCH = HOME / "scratch"
SCRATCH.mkdir(exist_ok=True)

DEBUG = env.bool("LEAFSCOUT_DEBUG", False)
SECRET_KEY = env.str("LEAFSCOUT_SECRET_KEY", "") or secret_key(HOME)

# Links in mail are built from SITE_URL, never from a request's Host header.
SITE_URL = env.str("LEAFSCOUT_URL", "").rstrip("/") or "http://127.0.0.1:8000"
if not re.fullmatch(r"https?://[^/?#]+", SITE_URL):
    raise ImproperlyConfigured("LEAFSCOUT_URL must be of the form https://HOST, with no path.")
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname, "localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += env.list("LEAFSCOUT_HOSTS", default=[])
CSRF_TRUSTED_ORIGINS = [SITE_URL]
HTTPS = SITE_URL.startswith("https://")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
if HTTPS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_SSL_HOST = urlsplit(SITE_URL).netloc
    # These two ask to force HTTPS on every subdomain, for good. The domain's other sites are not ours.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "webapp.accounts",
    "webapp.jobs",
    "webapp.notices",
    "webapp.photos",
    "webapp.subjects",
    "webapp.datasets",
    "webapp.training",
    "webapp.fields",
    "webapp.scouting",
    "webapp.reviewing",
    "webapp.alerts",
    "webapp.reports",
    "webapp.operations",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "csp",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "heroicons",
    "leaflet",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "webapp.middleware.identify_requests",
    "csp.middleware.CSPMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "webapp.middleware.RequestLimits",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "webapp.accounts.languages.ChosenLanguage",
    "django_htmx.middleware.HtmxMiddleware",
    "webapp.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "webapp.urls"
FORM_RENDERER = "webapp.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PACKAGE / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.static",
                "heroicons.templatetags.heroicons",
                "webapp.tags",
            ],
            "context_processors": [
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.request",
            ],
        },
    }
]

SQLITE: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / SQLITE_FILE}
DATABASES = {"default": env.db("DATABASE_URL") if env.str("DATABASE_URL", "") else dict(SQLITE)}
if DATABASES["default"].get("ENGINE") not in (SQLITE["ENGINE"], "django.db.backends.postgresql"):
    raise ImproperlyConfigured("DATABASE_URL must be of the form postgres://USER:PASSWORD@HOST/NAME.")
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # With SQLite's defaults, concurrent writers fail with "database is locked".
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = HOME / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "webapp.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
S3_BUCKET = env.str("LEAFSCOUT_S3_BUCKET", "").removeprefix("s3://").strip("/")
if S3_BUCKET:
    bucket, _, folder = S3_BUCKET.partition("/")
    STORAGES["default"] = {
        "BACKEND": "webapp.s3.BucketStorage",
        "OPTIONS": {"bucket_name": bucket, "location": folder},
    }
BACKUPS = Path(env.str("LEAFSCOUT_BACKUPS", "") or HOME / "backups").expanduser()
FILE_UPLOAD_TEMP_DIR = SCRATCH
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
STATIC_URL = "/static/"
STATICFILES_DIRS = [PACKAGE / "static"]
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = LOGIN_URL
SESSION_COOKIE_AGE = 30 * 24 * 3600
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "webapp.middleware.client_address"
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"

MAP_TILES = env.str("LEAFSCOUT_MAP_TILES", "https://tile.openstreetmap.org/{z}/{x}/{y}.png")
MAP_CREDIT = env.str("LEAFSCOUT_MAP_CREDIT", "© OpenStreetMap contributors")
TILE_HOSTS = [urlsplit(MAP_TILES).netloc.replace("{s}", "*")] if MAP_TILES else []
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:", "blob:", *TILE_HOSTS],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

API_RATE = whole_number("LEAFSCOUT_API_RATE", 6000)
METRICS_TOKEN = env.str("LEAFSCOUT_METRICS_TOKEN", "")
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "webapp.api.access.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "webapp.api.conventions.StorableJSON",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "webapp.api.conventions.AnyAccept",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_THROTTLE_CLASSES": ["webapp.throttling.MinuteThrottle"],
    "EXCEPTION_HANDLER": "webapp.api.conventions.explain_exception",
    "PAGE_SIZE": 100,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Leafscout API",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "SubjectKindEnum": "webapp.subjects.models.Subject.Kind",
        "StudyKindEnum": "webapp.training.models.Study.Kind",
    },
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

REDIS_URL = env.str("REDIS_URL", "") or private_broker(HOME)

MAIL_IS_SET_UP = bool(env.str("EMAIL_URL", ""))
vars().update(env.email_url_config(env.str("EMAIL_URL", "") or "dummymail://"))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("LEAFSCOUT_MAIL_FROM", f"leafscout@{urlsplit(SITE_URL).hostname}")

LANGUAGE_CODE = "en"
FORMAT_MODULE_PATH = "webapp.formats"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文（模型翻译 / model-translated）")]
LOCALE_PATHS = [PACKAGE / "locale"]
TIME_ZONE = env.str("LEAFSCOUT_TIME_ZONE", "UTC")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"()": "webapp.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # Libraries stay at WARNING: below it, some print the headers and keys that they send.
        "leafscout": {"level": env.str("LEAFSCOUT_LOG_LEVEL", "WARNING").upper()},
    },
}
