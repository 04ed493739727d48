"""The caller's farms, whose ids other calls ask for."""

from django.db.models import QuerySet
from django.urls import path
from rest_framework import generics, serializers

from webapp.accounts.models import Farm
from webapp.api.access import caller


class FarmSerializer(serializers.ModelSerializer):
    time_zone = serializers.CharField()

    class Meta:
        model = Farm
        fields = ["id", "name", "time_zone"]


class FarmList(generics.ListAPIView):
    """The farms that the caller may see."""

    queryset = Farm.objects.all()
    serializer_class = FarmSerializer

    def get_queryset(self) -> QuerySet[Farm]:
        return caller(self.request).visible_farms()


urlpatterns = [path("farms/", FarmList.as_view(), name="farms")]
